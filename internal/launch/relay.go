package launch

import (
	"context"
	"errors"
	"os"
	"sync"
	"syscall"
)

// relay is the portable supervisor: it waits, and passes signals on.
func (r *run) relay() (status syscall.WaitStatus, err error) {
	cmd, signals := r.cmd, r.hold.queue
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	wait, err := r.start(context.Background())
	if err != nil {
		return status, err
	}
	// The command may not have existed when these came, even from a terminal.
	for len(signals) > 0 {
		_ = cmd.Process.Signal(<-signals)
	}
	ended := make(chan struct{})
	var relaying sync.WaitGroup
	relaying.Go(func() {
		for {
			select {
			case sig := <-signals:
				if !wasTyped(sig) {
					_ = cmd.Process.Signal(sig)
				}
			case <-ended:
				return
			}
		}
	})
	err = wait()
	close(ended)
	relaying.Wait()

	if cmd.ProcessState == nil {
		return status, err
	}
	status = cmd.ProcessState.Sys().(syscall.WaitStatus)
	var timeout timeoutError
	if errors.As(err, &timeout) {
		return status, timeout
	}
	return status, nil
}
