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

func TestARunPastTheBudgetAsksOnce(t *testing.T) {
	term := openShell(t)
	const run = "contain dev --checkpoint-budget 1MB -- sh -c 'rm -f weights; echo $?-done'\n"
	term.send("head -c 3000000 /dev/urandom >weights; " + run)
	term.expect(`weights takes 2.861 MiB`)
	term.expect(`\[y/N\] `)
	term.send("y\n")
	// Where nothing can be protected, the question was whether to go without.
	term.expect(`weights is (read-only[^$]*1|not saved[^$]*0)-done`)
	term.send(run)
	term.expect(`\d-done`)
}
