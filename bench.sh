#!/bin/sh
# Prints every ratio with its peer and its target. Run it on a quiet machine.
# Arguments go to go test: ./bench.sh -bench Guard
set -eu
cd "$(dirname "$0")"
# Each benchmark sets its own number of rounds, so it runs once.
exec go test ./internal/testkit/bench -run '^$' -bench . -benchtime 1x -timeout 60m "$@"
