// Package sample has code that its test checks well, badly, and not at all.
package sample

func between(n, low, high int) bool { return n >= low && n <= high }

func steps(n int) (count int) {
	for ; n != 0; n = n - 1 {
		count++
	}
	return count
}

func untested(a, b string) bool { return a+"/" == b }
