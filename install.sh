#!/bin/sh
# Builds panetalk, unless this is a release archive, and hands over to `panetalk install`.
set -eu

usage() {
	cat <<'END'
Usage: ./install.sh [--prefix DIR] [--yes] [--demo] [--dry-run] [--uninstall]

  --prefix DIR  where the programs go (default: ~/.local)
  --yes         agree to every question: set up each coding agent and multiplexer found
  --demo        ask nothing, then show what panetalk does, on a private tmux server
  --dry-run     say what would change, and change nothing
  --uninstall   undo an install; mail and rules are kept
END
}

fail() {
	code=$1
	shift
	printf '%s\n' "$@" >&2
	exit "$code"
}

have() { command -v "$1" >/dev/null 2>&1; }

# offer asks whether to run a command, and runs it. Only a person can say yes to
# this: --yes covers panetalk's own edits, not the system's packages.
offer() {
	[ -n "$1" ] && [ -t 0 ] && [ -z "$dry_run" ] || return 1
	printf '%s This installs it:\n  %s\nRun that now? [y/N] ' "$2" "$1" >&2
	read -r answer || return 1
	case $answer in [yY] | [yY]es) sh -c "$1" ;; *) return 1 ;; esac
}

# package_line prints the command that installs a package on this system, if one is known.
package_line() {
	if [ "$(id -u)" = 0 ]; then sudo=; else sudo='sudo '; fi
	if have brew; then echo "brew install $1"
	elif have apt-get; then echo "${sudo}apt-get update && ${sudo}apt-get install -y $1"
	elif have dnf; then echo "${sudo}dnf install -y $1"
	elif have pacman; then echo "${sudo}pacman -S --noconfirm $1"
	elif have apk; then echo "${sudo}apk add $1"
	elif have zypper; then echo "${sudo}zypper install -y $1"
	fi
}

# go_works accepts an older Go too, if that can fetch the one that go.mod names.
go_works() {
	(cd "$here" && go list -m) >/dev/null 2>&1 && return
	(cd "$here" && GOTOOLCHAIN=auto go list -m) >/dev/null 2>&1 && export GOTOOLCHAIN=auto
}

# The Go of a system's packages is often too old, so Go's own download is offered.
# It goes where Go's own tools keep further versions, and needs no root.
need_go() {
	version=$(sed -n 's/^go //p' "$here/go.mod")
	sdk=sdk/go$version
	for dir in '' "${GOROOT:-/usr/local/go}/bin:" "${HOME-}/$sdk/bin:"; do
		PATH=$dir$PATH
		go_works && return
	done
	system=$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
	line="mkdir -p ~/$sdk && curl -fsSL https://go.dev/dl/go$version.$system.tar.gz | tar -xzf - -C ~/$sdk --strip-components=1"
	problem="Building panetalk takes Go $version or newer, which was not found."
	offer "$line" "$problem" && hash -r && go_works && return
	fail 1 "$problem Install it with:" "  $line" "and run this again. A release archive of panetalk needs no Go."
}

need_tmux() {
	tmux -V >/dev/null 2>&1 && return
	line=$(package_line tmux)
	if [ -n "$demo" ]; then
		offer "$line" "The demo needs tmux, which was not found." && return
		fail 1 "The demo needs tmux, which was not found. Install it with:" "  ${line:-your package manager}" "and run this again."
	fi
	have herdr || have zellij ||
		echo "Found none of tmux, herdr and Zellij. Mail works without them; for tmux: ${line:-use your package manager}" >&2
}

build() {
	need_go
	built=$(mktemp -d "${TMPDIR:-/tmp}/panetalk-build.XXXXXX")
	trap 'rm -rf "$built"' EXIT
	trap 'exit 130' INT TERM HUP
	echo "Building panetalk. The first build takes a minute or two." >&2
	version=$(git -C "$here" describe --tags --dirty 2>/dev/null) || version=
	(
		cd "$here"
		unset GOOS GOARCH
		CGO_ENABLED=0 GOWORK=off go build -trimpath -buildvcs=false -ldflags "-s -w -X main.release=${version#v}" \
			-o "$built/libexec/panetalk/" ./cmd/... &&
			CGO_ENABLED=0 GOWORK=off go run -trimpath -buildvcs=false -ldflags '-s -w' -tags release ./cmd/panetalk "$built"
	) || fail 1 "The build failed, so nothing was installed. Go's own message is above."
	mkdir "$built/bin"
	mv "$built/libexec/panetalk/panetalk" "$built/libexec/panetalk/resolve" "$built/bin/"
	panetalk=$built/bin/panetalk
}

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
prefix='' yes='' demo='' dry_run='' action=install
while [ $# -gt 0 ]; do
	case $1 in
	--prefix | --prefix=*)
		if [ "$1" = --prefix ]; then
			prefix=${2-}
			[ $# -lt 2 ] || shift
		else
			prefix=${1#*=}
		fi
		case $prefix in '' | --*) fail 2 "--prefix needs a folder." "$(usage)" ;; esac
		;;
	--yes | -y) yes=--yes ;;
	--demo) demo=yes ;;
	--dry-run) dry_run=--dry-run ;;
	--uninstall) action=uninstall ;;
	--help | -h) usage && exit ;;
	*) fail 2 "Unknown argument: $1" "$(usage)" ;;
	esac
	shift
done
[ "$action$demo" != uninstallyes ] || fail 2 "--demo and --uninstall cannot go together."
case $prefix in '') prefix=${HOME:?is not set}/.local ;; \~ | \~/*) prefix=$HOME${prefix#?} ;; esac

[ "$action" = uninstall ] || need_tmux
if [ "$action" = uninstall ] && [ -f "$prefix/libexec/panetalk/manifest.json" ] && [ -x "$prefix/bin/panetalk" ]; then
	panetalk=$prefix/bin/panetalk
elif [ -f "$here/go.mod" ]; then
	build
else
	panetalk=$here/bin/panetalk
	[ -x "$panetalk" ] || fail 2 "$here holds neither panetalk's source nor its binaries. Unpack the whole archive, or clone it."
	# macOS kills a program that a browser downloaded, and gives the terminal no reason.
	if [ "$(uname -s)" = Darwin ] && xattr -p com.apple.quarantine "$panetalk" >/dev/null 2>&1; then
		fail 1 "macOS has quarantined this download, and will not run it. If you trust it, run this in $here:" \
			"  xattr -dr com.apple.quarantine ." "and run this again."
	fi
fi

set -- "$panetalk" "$action" --prefix "$prefix" ${yes:+"$yes"} ${dry_run:+"$dry_run"}
if [ -n "$demo" ] && [ -z "$dry_run" ]; then
	# Someone who has come for the demo is asked nothing. It ends by saying how to go on.
	"$@" </dev/null
	echo
	"$prefix/bin/panetalk" demo
else
	"$@"
fi
