package clock

import "golang.org/x/sys/unix"

const sinceBoot = unix.CLOCK_MONOTONIC // counts sleep on macOS
