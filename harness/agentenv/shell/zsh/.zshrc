panetalk_file=.zshrc
. "$ZDOTDIR/chain"
