package clock

import "golang.org/x/sys/unix"

const sinceBoot = unix.CLOCK_BOOTTIME // counts sleep, which CLOCK_MONOTONIC does not
