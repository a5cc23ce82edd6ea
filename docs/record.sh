#!/bin/sh
# Records the real demo, from a fresh install, as docs/demo.svg. It needs npx, and asciinema or a conda client.
set -eu
cd "$(dirname "$0")/.."
# shellcheck source=internal/testkit/tools.sh
. internal/testkit/tools.sh

need_go
need asciinema 2.4.0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# In a home of its own, since the installer repairs an earlier release's settings without asking.
env -i HOME="$work" PATH="$PATH" GOENV="$(go env GOENV)" GOPATH="$(go env GOPATH)" GOMODCACHE="$(go env GOMODCACHE)" \
	GOCACHE="$(go env GOCACHE)" ./install.sh --prefix "$work" </dev/null >/dev/null
env -i HOME="$work" PATH="$work/bin:$PATH" LANG=C.UTF-8 TERM=xterm-256color \
	asciinema rec --quiet --cols 120 --rows 30 \
	--command 'panetalk demo; sleep 4; echo' "$work/demo.cast" </dev/null >/dev/null
grep -q 'That was the demo' "$work/demo.cast"
npx --yes svg-term-cli@2.1.1 --in "$work/demo.cast" --out docs/demo.svg --window --no-cursor
