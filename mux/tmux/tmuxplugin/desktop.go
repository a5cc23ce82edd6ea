package tmuxplugin

import (
	"context"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// notifyDesktop raises the system's own notification. The text is an argument, never part of a script.
func notifyDesktop(ctx context.Context, text string) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	// notify-send reads its body as markup, with C's escapes.
	argv := []string{"notify-send", "--", "panetalk", strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`).Replace(text)}
	if runtime.GOOS == "darwin" {
		argv = []string{"osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run", "panetalk", text}
	}
	_ = exec.CommandContext(ctx, argv[0], argv[1:]...).Run() // the status line shows it in any case
}
