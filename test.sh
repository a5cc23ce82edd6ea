#!/bin/sh
# Runs every test, with the race detector, after installing what the tests need.
# Arguments go to go test: ./test.sh ./hub/... -run Send -v
# With -short it installs no harness, and leaves out the race detector and the slow tests.
set -eu
cd "$(dirname "$0")"
# shellcheck source=internal/testkit/tools.sh
. internal/testkit/tools.sh

packages=./... short=
for arg; do
	case $arg in
	. | ./* | panetalk/*) packages= ;;
	-short | -short=true) short=yes ;;
	esac
done

need_go
have tmux || system_package tmux || need tmux 3.6a
need zsh 5.9
need git 2
# Without these, the tests that use them are listed as NOT RUN.
have fish || pinned fish 4 || echo "No fish: install it, or micromamba." >&2
for tool in "tmux 3.2a" "tmux 3.6a" "zellij 0.43.1"; do
	conda_tool "${tool% *}" "${tool#* }" || echo "No $tool: installing it takes micromamba or conda." >&2
done
[ "$short" ] || internal/testkit/harnesstest/install.sh || echo "The coding agents could not be installed." >&2

# Each package runs several harnesses at once, so two packages keep a small machine busy.
at_once=2
if [ "$short" ]; then
	at_once=4 # with no harness, the tests spend much of their time waiting
	echo "NOT RUN: the race detector, which -short leaves out." >&2
	export CGO_ENABLED=0 GOFLAGS="${GOFLAGS:-} -trimpath -vet=off" # as the tests build panetalk, so that both share compiled packages
	race=-race=false
elif [ "$(uname)" = Darwin ] || have gcc || have cc; then
	export CGO_ENABLED=1
	race=-race
else
	echo "NOT RUN: the race detector, which needs a C compiler." >&2
	race=-race=false
fi

RIG_RUN=$$-$(date +%s)
export RIG_RUN

exec go run ./internal/testkit/tally "$race" -count=1 -timeout=2h -p="$at_once" ${packages:+"$packages"} "$@"
