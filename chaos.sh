#!/bin/sh
# Runs a real agent of each harness on two linked machines while things break, and judges what became of their mail.
set -eu
cd "$(dirname "$0")"

usage() {
	echo "usage: ./chaos.sh [--for DURATION] [--seed N]    (a minute and seed 1 unless given)" >&2
	exit 2
}
length=1m seed=1
while [ $# -gt 0 ]; do
	[ $# -gt 1 ] || usage
	case $1 in
	--for) length=$2 ;;
	--seed) seed=$2 ;;
	*) usage ;;
	esac
	shift 2
done

# shellcheck source=internal/testkit/tools.sh
. internal/testkit/tools.sh
need_go
have tmux || system_package tmux || need tmux 3.6a
internal/testkit/harnesstest/install.sh

# The disks that it fills are mounted where no other process sees them.
private='unshare --user --map-root-user --mount'
if $private mount -t tmpfs chaos /tmp 2>/dev/null; then
	outer=$(readlink /proc/self/ns/mnt)
else
	private=env outer=
fi
# With no package named, go test prints as the run goes.
cd internal/testkit/chaos
exec go test -tags chaos -exec "$private" -run '^TestChaos$' -timeout 0 -args -for "$length" -seed "$seed" -outer-mounts "$outer"
