//go:build linux || darwin

package supervisor

import (
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// The signals that are passed on to the command. Any other reaches it only if it is
// sent to the whole group.
var (
	// interrupts end a Go program that does not catch them.
	interrupts = []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGQUIT}
	// userSignals would be lost if they came before the command's launch, so they are held too.
	userSignals = []os.Signal{unix.SIGUSR1, unix.SIGUSR2}
	others      = append([]os.Signal{unix.SIGTSTP, unix.SIGCONT, unix.SIGWINCH, unix.SIGALRM, unix.SIGABRT}, systemSignals...)
)

// queueLength is more signals than arrive while one is being dealt with.
const queueLength = 64

// held is the state of the front's signals. Like them, it is the whole process's.
var held = struct {
	active             bool
	interrupts, others chan os.Signal
	undelivered        []os.Signal // taken from those, and not known to have reached a command
}{interrupts: make(chan os.Signal, queueLength), others: make(chan os.Signal, queueLength)}

// HoldUserSignals is the part of [HoldSignals] that leaves Ctrl-C working.
func HoldUserSignals() { catch(held.others, userSignals) }

// HoldSignals makes signals wait for the command that is about to run, instead of
// ending this process. Call it before making anything that has to be cleaned up.
// A second call does nothing. It is not safe for concurrent use.
func HoldSignals() {
	if held.active {
		return
	}
	held.active = true
	catch(held.interrupts, interrupts)
	HoldUserSignals()
	// Another thread may have taken a signal just before, and be about to end the
	// process. It must do so now, and not once there is something to clean up.
	awaitHandlers()
}

// ReleaseSignals ends the hold. An interrupt that no command has had takes effect
// now, and may end the process.
func ReleaseSignals() {
	if !held.active {
		return
	}
	signal.Stop(held.interrupts)
	late := append(held.undelivered, drain(held.interrupts)...)
	held.active, held.undelivered = false, nil
	for _, sig := range late {
		if sig == unix.SIGQUIT { // Go would answer it with a dump of its stacks
			dieBy(unix.SIGQUIT)
		}
		if slices.Contains(interrupts, sig) {
			_ = unix.Kill(os.Getpid(), sig.(syscall.Signal))
			awaitHandlers()
		}
	}
}

// catch leaves an ignored signal alone, so that a child inherits that and nohup holds.
func catch(c chan<- os.Signal, signals []os.Signal) {
	for _, sig := range signals {
		if !isIgnored(sig.(syscall.Signal)) {
			signal.Notify(c, sig)
		}
	}
}

// catchIgnored is for after the child has started. The command may handle a signal
// that it was started ignoring, as a job that a script puts in the background does SIGINT.
func catchIgnored(c chan<- os.Signal) {
	for _, sig := range interrupts {
		if signal.Ignored(sig) {
			signal.Notify(c, sig)
		}
	}
}

// arrived takes from the channels every signal that was sent before this call.
func arrived(channels ...chan os.Signal) (signals []os.Signal) {
	awaitHandlers()
	// Stop returns only once the runtime has handed out all that its handlers took.
	barrier := make(chan os.Signal, 1)
	signal.Notify(barrier, syscall.Signal(0))
	signal.Stop(barrier)
	for _, c := range channels {
		signals = append(signals, drain(c)...)
	}
	return signals
}

func drain(c chan os.Signal) (signals []os.Signal) {
	for len(c) > 0 {
		signals = append(signals, <-c)
	}
	return signals
}
