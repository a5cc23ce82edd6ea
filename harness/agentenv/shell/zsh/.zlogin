panetalk_file=.zlogin
. "$ZDOTDIR/chain"
