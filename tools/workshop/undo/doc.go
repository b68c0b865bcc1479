// Package undo checks that `contain undo` loses nothing and harms nothing. It
// uses only the built binary, and judges by the files and by what real programs
// make of them.
//
// The tests need the build tag "undo", Linux, and contain and those programs on
// PATH. As root, they mount small disks and run every command as nobody. The
// script .ci/undo supplies all of this.
//
// A failure that begins with "set-up" came before the behaviour under test.
package undo
