panetalk_file=.zlogout
. "$ZDOTDIR/chain"
