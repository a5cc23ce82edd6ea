package identity

import (
	"os"
	"strings"

	"panetalk/mux/muxes"
)

// GuardsFirst reports whether a PATH leads to the guards before any multiplexer.
func GuardsFirst(path string) bool {
	for dir := range strings.SplitSeq(path, ":") {
		for _, name := range muxes.All.Names() {
			if _, err := os.Stat(dir + "/" + name); err == nil {
				return isGuardsFolder(dir)
			}
		}
	}
	return false
}

func isGuardsFolder(dir string) bool {
	return strings.HasSuffix(strings.TrimRight(dir, "/"), "/panetalk/shims")
}

// guardsFolder returns the guards' folder, wherever on a PATH it is, or "".
func guardsFolder(path string) string {
	for dir := range strings.SplitSeq(path, ":") {
		if isGuardsFolder(dir) {
			return dir
		}
	}
	return ""
}
