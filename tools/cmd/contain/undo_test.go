//go:build linux || darwin

package main

import (
	"os"
	"testing"
)

func TestUndoAsks(t *testing.T) {
	term := openShell(t)
	term.send("touch f; contain dev -- rm f; contain undo\n")
	term.expect(`restore +f\s[^$]*carry out this plan\? \[y/N\] `)
	term.send("n\n")
	term.expect("nothing was undone")
	if _, err := os.Stat(term.root + "/f"); err == nil {
		t.Fatal("it was undone after a no")
	}
	term.send("contain undo\n")
	term.expect(`\[y/N\] `)
	term.send("y\n")
	term.expect("undone; to bring")
	if _, err := os.Stat(term.root + "/f"); err != nil {
		t.Error(err)
	}
}

func TestUndoNamesWhatChangesWhileItAsks(t *testing.T) {
	term := openShell(t)
	term.send("touch f g; contain dev -- rm f g; contain undo\n")
	term.expect(`\[y/N\] `)
	err := os.WriteFile(term.root+"/g", []byte("mine"), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	term.send("y\n")
	term.expect(`g: changed since[^$]*undone, except for 1 change`)
}
