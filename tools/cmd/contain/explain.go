package main

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/event"
	"github.com/contain/contain/internal/launch"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/tools/internal/allow"
	"github.com/contain/contain/tools/internal/explain"
)

// watch turns --explain on, and returns the function that gives the last report.
func watch(o *config.Options) (finish func()) {
	var (
		tally    advice.Tally
		mu       sync.Mutex
		reported bool
	)
	o.OnRefusal = tally.Add
	report := func(when string) {
		r := tally.Take()
		if r.Total() == 0 && reported {
			return
		}
		noun := "change"
		if reported {
			noun = "more change"
		}
		reported = true
		term.Say("%s refused%s", term.Count(r.Total(), noun), when)
		if cut := explain.Print(os.Stderr, r, true, term.PaletteFor(os.Stderr)); cut && o.Events == nil {
			notice("--events FILE records more of them")
		}
		if command := allow.CommandFor(o.ContainmentRoot, explain.Fixes(r)...); command != "" {
			notice("to allow that for all later runs in this project: " + command)
		}
		launch.Record(*o, event.WriteRefused, event.Refusals(r)...)
	}

	// A hung command may outlast an interrupt, and SIGKILL would lose the report.
	interrupts := make(chan os.Signal, 1)
	launch.WatchInterrupts(interrupts)
	go func() {
		for range interrupts {
			time.Sleep(time.Second)
			mu.Lock()
			report(" so far")
			mu.Unlock()
		}
	}()
	return func() {
		mu.Lock() // for good: the process exits next
		report("")
	}
}

// notifyInterrupts leaves an ignored signal alone, so that nohup holds.
func notifyInterrupts(c chan<- os.Signal, more ...os.Signal) {
	for _, sig := range append(more, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP) {
		if !signal.Ignored(sig) {
			signal.Notify(c, sig)
		}
	}
}
