panetalk_file=.zshenv
. "$ZDOTDIR/chain"
