panetalk_file=.zprofile
. "$ZDOTDIR/chain"
