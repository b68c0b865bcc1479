package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
)

func init() { programs["ask-after"] = askAfter }

// askAfter supervises a script as contain run does, and then talks to the user.
func askAfter() {
	o := ralphint.Options{ContainmentRoot: os.Getenv("ROOT")}
	report := watch(&o)
	if _, err := ralphint.Supervise(exec.Command("bash", "--norc", "-i", "-c", os.Args[1]), o); err != nil {
		panic(err)
	}
	report()
	fmt.Println("the run is over")
	fmt.Println("answer:", term.Ask(context.Background(), "go on?"))
	_, _ = fmt.Scanln()
}

func TestAfterARunTheProgramCanPrintAskAndBeInterrupted(t *testing.T) {
	unignoreInterrupts()
	for name, script := range map[string]string{
		"a command that exits":                "sleep 0.1",
		"one that dies with the terminal raw": "stty raw; sleep 0.1; kill -KILL $$",
	} {
		t.Run(name, func(t *testing.T) {
			// The shell gives the job a group of its own, from which the command takes the terminal.
			term := openShell(t)
			term.send("ask-after '" + script + "'\n")
			term.expect(`the run is over(?s:.*)go on\?`)
			term.send("y\r")
			term.expect("answer: true")
			term.send("\x03")
			term.expect("ready> ")
			term.send("echo status $?\n")
			term.expect(fmt.Sprint("status ", 128+int(syscall.SIGINT)))
		})
	}
}
