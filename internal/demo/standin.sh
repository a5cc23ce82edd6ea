#!/bin/sh
# An actor in the demo. $1 names its files, and $2 is the first line that it runs.
# It then runs each line that the demo sends, and ends when the demo does.
exec 3<&0 4<"$1.lines"
stty raw -echo
cat <&3 >"$1.typed" &

run() {
	eval "$2" </dev/null >"$1.out" 2>&1
	echo $? >"$1.code"
}

run "$1" "$2"
while read -r job line <&4; do
	run "$job" "$line" &
done
