package main

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/contain/contain/internal/launch"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/ralphint"
	"github.com/contain/contain/tools/internal/explain"
)

// watch turns --explain on, and returns the function that gives the last report.
func watch(o *ralphint.Options) (finish func()) {
	var (
		tally    explain.Tally
		mu       sync.Mutex
		reported bool
	)
	o.OnRefusal = tally.Add
	report := func(when string) {
		r := tally.Take()
		r.LatestFirst = true
		if r.Total() == 0 && reported {
			return
		}
		noun := "change"
		if reported {
			noun = "more change"
		}
		reported = true
		term.Say("%s refused%s", term.Count(r.Total(), noun), when)
		if cut := r.Print(os.Stderr, term.PaletteFor(os.Stderr)); cut && o.Events == nil {
			notice("--events FILE records more of them")
		}
		if o.Events != nil {
			if err := r.Record(*o); err != nil {
				term.Say("cannot record the refusals: %v", err)
			}
		}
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
