#!/bin/sh
# Prints every ratio with its peer and its target. Run it on a quiet machine.
# Arguments go to go test: ./bench.sh -bench Guard
set -eu
cd "$(dirname "$0")"
# shellcheck source=internal/testkit/tools.sh
. internal/testkit/tools.sh

hcom=$cache/hcom-0.7.31
[ -x "$hcom/bin/hcom" ] || python3 -m pip install --quiet --only-binary :all: --target "$hcom" "hcom==${hcom##*-}" ||
	echo "No hcom: installing it takes Python's pip." >&2
PATH=$hcom/bin:$PATH

log=$(mktemp)
trap 'rm -f "$log"' EXIT
# Each benchmark sets its own number of rounds, so it runs once.
go test ./internal/testkit/bench -v -run '^$' -bench . -benchtime 1x -timeout 60m "$@" | tee "$log" >&2
printf '\nRatio Target\n'
sed -n 's/.*: ROW //p; s/.*: NOT RUN/NOT RUN/p' "$log"
grep -q '^PASS' "$log"
