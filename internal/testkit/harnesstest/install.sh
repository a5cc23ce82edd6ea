#!/bin/sh
# Installs the tests' own copies of the harnesses, and the TypeScript
# tools, outside the checkout. Prints the folder. Does nothing when it is current.
#
#   FOLDER/bin           each harness, and node; on Linux bwrap and socat, for the sandboxes
#   FOLDER/node_modules  what npm/package-lock.json pins
#   FOLDER/conda         programs from conda-forge, where the machine has none that will do
set -eu

here=$(cd "$(dirname "$0")" && pwd)
folder=${XDG_CACHE_HOME:-$HOME/.cache}/panetalk-test/harnesses
version=$(cat "$0" "$here/npm/package.json" "$here/npm/package-lock.json" | cksum)

fail() {
	echo "harness/install.sh: $*" >&2
	exit 1
}

current() {
	[ "$(cat "$folder/version" 2>/dev/null)" = "$version" ] || return 1
	for program in "$folder"/bin/*; do
		[ -x "$program" ] || return 1
	done
}

# Pi needs Node 22.19. Prints the real file, since a version manager's shim needs the real HOME.
machine_node() {
	node -e 'const [major, minor] = process.versions.node.split(".").map(Number)
		if (major > 22 || (major === 22 && minor >= 19)) console.log(process.execPath)' 2>/dev/null || true
}

# provide PROGRAM FOUND PACKAGE links the machine's copy, or else the one that PACKAGE will bring.
packages=
provide() {
	[ -n "$2" ] || packages="$packages $3"
	ln -s "${2:-$folder/conda/bin/$1}" "$folder/bin/$1"
}

install_programs() {
	provide node "$(machine_node)" nodejs=24.16.0
	if [ "$(uname -s)" = Linux ]; then
		provide bwrap "$(command -v bwrap || true)" bubblewrap=0.11.1
		provide socat "$(command -v socat || true)" socat=1.8.1.3
	fi
	[ -n "$packages" ] || return 0
	command -v micromamba >/dev/null ||
		fail "this machine lacks:$packages. Install them, or install micromamba and run this again."
	# shellcheck disable=SC2086 # one word per package
	micromamba create --quiet --yes --prefix "$folder/conda" --override-channels --channel conda-forge $packages
}

install_harnesses() {
	cp "$here/npm/package.json" "$here/npm/package-lock.json" "$folder"
	cd "$folder"
	PATH=$folder/bin:$PATH:$folder/conda/bin
	command -v npm >/dev/null || fail "npm is not on PATH. Install it and run this again."
	npm ci --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error
	# The only install scripts that are needed: each puts a native program in place.
	node node_modules/@anthropic-ai/claude-code/install.cjs
	node node_modules/opencode-ai/postinstall.mjs
	for harness in pi claude codex opencode copilot qwen gemini; do
		ln -s "../node_modules/.bin/$harness" "bin/$harness"
	done
}

if ! current; then
	echo "Installing the test harnesses (2 GB) in $folder" >&2
	rm -rf "$folder"
	mkdir -p "$folder/bin"
	install_programs >&2
	install_harnesses >&2
	echo "$version" >"$folder/version"
fi
echo "$folder"
