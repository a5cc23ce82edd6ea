# shellcheck shell=sh
# Installs the tools of test.sh and .ci/run, at pinned versions, outside the checkout.
# They come from conda-forge where a conda client is at hand, else from the system's packages.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/panetalk-test

have() { command -v "$1" >/dev/null 2>&1; }

# conda_tool NAME VERSION installs into $cache/NAME-VERSION.
conda_tool() {
	[ -x "$cache/$1-$2/bin/$1" ] && return
	for client in micromamba mamba conda; do
		have "$client" || continue
		echo "Installing $1 $2 in $cache" >&2
		mkdir -p "$cache"
		rm -rf "${cache:?}/$1-$2"
		"$client" create -q -y -p "$cache/$1-$2" --override-channels -c conda-forge "$1=$2" >&2 && return
	done
	return 1
}

# pinned NAME VERSION puts that one program first on PATH, without the rest of its package's folder.
pinned() {
	conda_tool "$1" "$2" || return
	mkdir -p "$cache/$1-$2/only"
	[ -e "$cache/$1-$2/only/$1" ] || ln -s "../bin/$1" "$cache/$1-$2/only/$1"
	PATH=$cache/$1-$2/only:$PATH
}

system_package() {
	if have brew; then
		brew install "$1" >&2
	elif have apt-get; then
		if [ "$(id -u)" = 0 ]; then sudo=; else sudo=sudo; fi
		echo "Installing $1 with apt-get" >&2
		$sudo apt-get update -qq >&2 && $sudo apt-get install -y -qq "$1" >&2
	else
		return 1
	fi
}

# need NAME VERSION takes the machine's own program if there is one.
need() {
	have "$1" || pinned "$1" "$2" || system_package "$1" || {
		echo "The tests need $1. Install it, or micromamba, and run this again." >&2
		exit 1
	}
}

# go_tool NAME VERSION MODULE falls back on building the tool from its source.
go_tool() {
	pinned "$1" "$2" && return
	[ -x "$cache/$1-$2-go/$1" ] || GOBIN=$cache/$1-$2-go go install "$3@v$2"
	PATH=$cache/$1-$2-go:$PATH
}

# need_go accepts any Go that can build this module, or can fetch one that does.
need_go() {
	go list -m >/dev/null 2>&1 && return
	if GOTOOLCHAIN=auto go list -m >/dev/null 2>&1; then
		export GOTOOLCHAIN=auto
		return
	fi
	if pinned go 1.26; then
		export CC="${CC:-cc}" # this build of Go would look for conda's own compiler
		return
	fi
	version=$(sed -n 's/^go //p' go.mod)
	system=$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
	PATH=$cache/go$version/bin:$PATH
	go list -m >/dev/null 2>&1 && return
	echo "Installing Go $version in $cache" >&2
	mkdir -p "$cache/go$version"
	curl -fsSL "https://go.dev/dl/go$version.$system.tar.gz" | tar -xzf - -C "$cache/go$version" --strip-components=1 && hash -r && return
	echo "The tests need Go $version. Install it (https://go.dev/doc/install), and run this again." >&2
	exit 1
}
