#!/bin/sh
# Installs the tests' own copies of the harnesses, and the TypeScript tools, outside the checkout,
# and prints their folder. With --folder it only prints. Each set of versions has a folder of its own.
# RIG_VERSIONS names packages to take in place of the pinned ones: "@openai/codex@0.169.0 opencode-ai@1.19.0".
#
#   FOLDER/bin           each harness, and node; on Linux bwrap and socat, for the sandboxes
#   FOLDER/node_modules  what npm/package-lock.json pins
#   FOLDER/conda         programs from conda-forge, where the machine has none that will do
#   FOLDER/complete      made last
set -eu

here=$(cd "$(dirname "$0")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/panetalk-test
others=${RIG_VERSIONS:-}
folder=$cache/harnesses-$(echo "$others" | cat - "$here/npm/package-lock.json" | cksum | cut -d ' ' -f 1)

fail() {
	echo "harnesstest/install.sh: $*" >&2
	exit 1
}

current() {
	[ -e "$folder/complete" ] || return 1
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
	export npm_config_ignore_scripts=true npm_config_audit=false npm_config_fund=false npm_config_loglevel=error
	# shellcheck disable=SC2086 # one word per package
	[ -z "$others" ] || npm install --package-lock-only --save-exact $others
	npm ci --prefer-offline
	# The only install scripts that are needed: each puts a native program in place.
	node node_modules/@anthropic-ai/claude-code/install.cjs
	node node_modules/opencode-ai/postinstall.mjs
	for harness in pi claude codex opencode copilot qwen gemini; do
		ln -s "../node_modules/.bin/$harness" "bin/$harness"
	done
}

# The two sets that were used last stay, and so does any that was used today: a test may be running on it.
remove_old_sets() {
	# shellcheck disable=SC2012 # find cannot sort by time
	ls -dt "$cache"/harnesses* 2>/dev/null | tail -n +3 | while read -r old; do
		find "$old" -prune -mmin +1440 -exec rm -rf {} +
	done
}

if [ "${1:-}" != --folder ] && ! current; then
	echo "Installing the test harnesses (2 GB) in $folder" >&2
	rm -rf "$folder"
	remove_old_sets
	mkdir -p "$folder/bin"
	install_programs >&2
	install_harnesses >&2
	touch "$folder/complete"
fi
touch -c "$folder"
echo "$folder"
