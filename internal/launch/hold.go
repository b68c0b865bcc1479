package launch

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/contain/contain/linux"
)

// interrupts are the signals that ask a program to end.
var interrupts = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM}

// interruptWatcher is set by [WatchInterrupts]. Like signals, it is the whole process's.
var interruptWatcher chan<- os.Signal

// WatchInterrupts has c told of each SIGHUP, SIGINT and SIGTERM while a watched
// command runs under [Supervise]. The command gets them too.
//
// Calling signal.Notify instead would swallow one that came before or after the run.
func WatchInterrupts(c chan<- os.Signal) { interruptWatcher = c }

// notify leaves an ignored signal alone, so that nohup holds.
func notify(c chan<- os.Signal, signals []os.Signal) {
	for _, sig := range signals {
		if !signal.Ignored(sig) {
			signal.Notify(c, sig)
		}
	}
}

// A hold keeps signals from ending this process while it has something to clean
// up. They wait for the command instead. A nil hold does nothing.
type hold struct {
	forKeeper bool           // whether package linux holds and relays them
	queue     chan os.Signal // where they wait otherwise
	undo      func()         // nil while they are not held
}

func (h *hold) begin() {
	if h == nil || h.undo != nil {
		return
	}
	if h.forKeeper {
		h.undo = linux.HoldSignals()
		return
	}
	h.queue = make(chan os.Signal, 16)
	// Another thread may have taken a signal just before, and be about to end the
	// process. It must do so now, and not once there is a command or scratch.
	notifyAndSettle(h.queue, relayedSignals)
	h.undo = func() {
		signal.Stop(h.queue)
		for len(h.queue) > 0 {
			actOnLateSignal(<-h.queue)
		}
	}
}

// share begins to tell the watcher of interrupts, now that none can be lost to it.
func (h *hold) share() {
	if interruptWatcher != nil {
		notify(interruptWatcher, interrupts)
	}
}

// release ends the hold. An interrupt that no command has had takes effect now.
func (h *hold) release() {
	if h == nil || h.undo == nil {
		return
	}
	if interruptWatcher != nil {
		signal.Stop(interruptWatcher)
	}
	h.undo()
	h.undo = nil
}

// interruptible runs a step that is slow, or waits for the user, so that Ctrl-C
// works during it. It is for steps before there is anything to clean up.
func (r *run) interruptible(step func()) {
	r.hold.release()
	defer r.hold.begin()
	step()
}
