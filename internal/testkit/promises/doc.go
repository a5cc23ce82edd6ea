// Package promises holds no code, only the tests of what a release promises:
// that programs written against it, the files stored with it and the commands
// in its manual keep working.
package promises
