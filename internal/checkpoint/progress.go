package checkpoint

import (
	"sync"
	"time"
)

// firstReport is how long work may take in silence. Only tests change it.
var firstReport = 2 * time.Second

// report passes on a message now and then, until stop is called. The pauses
// grow, since each message is a line that stays on the screen.
func (u User) report(message func() string) (stop func()) {
	if u.Progress == nil {
		return func() {}
	}
	done := make(chan struct{})
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for pause := firstReport; ; pause = min(2*pause, 30*time.Second) {
			select {
			case <-done:
				return
			case <-time.After(pause):
				u.Progress(message())
			}
		}
	})
	return func() {
		close(done)
		reporting.Wait()
	}
}
