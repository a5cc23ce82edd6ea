#!/bin/sh
# How the hub beside this file was made, with the first release on PATH. Its rules use every key.
set -eu
PANETALK_HOME=$1 PANETALK_MACHINE=server TMUX_TMPDIR=$1
export PANETALK_HOME PANETALK_MACHINE TMUX_TMPDIR
unset TMUX
mkdir "$PANETALK_HOME"
cd /
cat >"$PANETALK_HOME/rules.toml" <<'RULES'
agent_send = "human-turn"
first_contact = "ask"
tester = true

[limits]
per_minute = 0
per_pair_per_10_minutes = 0
hops = 8
mailbox = 10000
mail_ttl = 0
stuck_after = 0
spawned = 8

[guard]
mode = "refuse"
trusted = []
agents = []
answers = true

[[allow]]
project = "shop"
from = "supervisor"
to = "worker"
max = "interrupt"

[[deny]]
project = "shop"
from = "worker"
to = "worker"
reason = "workers go through the supervisor"

[[role]]
name = "ann"
role = "supervisor"
RULES
as() { name=$1 && shift && panetalk run --name "$name" -- panetalk "$@"; }
person() { script -qec "panetalk $*" /dev/null; }
id() { sed 's/.* id //'; }

as ann where
as bob where
person approve ann bob --remember
person allow ann bob --count 3
question=$(as ann send bob 'the question' --ref job-7 | id)
as bob inbox
as bob reply "$question" 'the answer' --report complete
as ann cancel "$(as ann send bob withdrawn | id)"
as ann trace "$(as ann send bob late --ttl 1ns | id)"
as ann inbox
as ann send bob waiting --key once
as ann thread create release --to bob
as ann thread send release 'in the thread'
printf 'déjà\nvu' | as ann send bob - --priority info --subject note
as ann send human 'for the human'
person pause bob
