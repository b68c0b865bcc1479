package launch

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/contain/contain/linux/supervisor"
)

// interruptWatcher is set by [WatchInterrupts]. Like signals, it is the whole process's.
var interruptWatcher chan<- os.Signal

// WatchInterrupts has c told of each SIGHUP, SIGINT and SIGTERM while a watched
// command runs under [Supervise]. The command gets them too.
//
// Calling signal.Notify instead would swallow one that came before or after the run.
func WatchInterrupts(c chan<- os.Signal) { interruptWatcher = c }

// A hold keeps signals from ending this process while it has something to clean
// up. They wait for the command instead. A nil hold does nothing.
type hold struct{}

func (h *hold) begin() {
	if h != nil {
		supervisor.HoldSignals()
	}
}

// share begins to tell the watcher of interrupts, now that none can be lost to it.
// It leaves an ignored signal alone, so that nohup holds.
func (*hold) share() {
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM} {
		if interruptWatcher != nil && !signal.Ignored(sig) {
			signal.Notify(interruptWatcher, sig)
		}
	}
}

// release ends the hold. An interrupt that no command has had takes effect now.
func (h *hold) release() {
	if h == nil {
		return
	}
	if interruptWatcher != nil {
		signal.Stop(interruptWatcher)
	}
	supervisor.ReleaseSignals()
}
