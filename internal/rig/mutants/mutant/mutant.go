// Package mutant is what mutated code calls. Every mutant is compiled in, and a
// file says which is alive, so that it holds for the programs that a test starts too.
package mutant

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
)

// folder is replaced with the run's own when the mutants are compiled.
const folder = "FOLDER"

var (
	alive   = readAlive() // 0 for none: then each mutant that is reached is noted
	reached [1 << 16]atomic.Bool
)

func readAlive() int {
	text, _ := os.ReadFile(folder + "/alive")
	id, _ := strconv.Atoi(string(text))
	return id
}

func on(id int) bool {
	if alive == 0 && !reached[id].Load() && !reached[id].Swap(true) {
		if file, err := os.OpenFile(folder+"/reached", os.O_APPEND|os.O_WRONLY, 0); err == nil {
			_, _ = fmt.Fprintln(file, id)
			_ = file.Close()
		}
	}
	return id == alive
}

// Flip is value, and its opposite for a live mutant.
func Flip(id int, value bool) bool { return value != on(id) }

// Less is a < b, and a <= b for a live mutant.
func Less[T cmp.Ordered](id int, a, b T) bool { return on(id) && a == b || a < b }

// More is a > b, and a >= b for a live mutant.
func More[T cmp.Ordered](id int, a, b T) bool { return Less(id, b, a) }

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Add is a + b, and a - b for a live mutant.
func Add[T integer](id int, a, b T) T {
	if on(id) {
		return a - b
	}
	return a + b
}

// Sub is a - b, and a + b for a live mutant.
func Sub[T integer](id int, a, b T) T { return Add(id, a, -b) }
