//go:build !xnu

package place

var kernel source = procfs{}
