package linux

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// signalDuringReleases has another thread take a SIGTERM at about the moment that
// a hold ends, as many times as the argument says. It prints how many arrived.
func signalDuringReleases(args []string) {
	arrivals := make(chan os.Signal, 1)
	signal.Notify(arrivals, unix.SIGTERM)
	due := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		for range due {
			must(0, unix.Tgkill(unix.Getpid(), unix.Gettid(), unix.SIGTERM))
		}
	}()
	random := rand.New(rand.NewPCG(1, 3))
	arrived := 0
	defer func() { fmt.Println(arrived) }()
	for range must(strconv.Atoi(args[0])) {
		release := HoldSignals()
		due <- struct{}{}
		time.Sleep(time.Duration(random.Int64N(int64(20 * time.Microsecond))))
		release()
		select {
		case <-arrivals:
			arrived++
		case <-time.After(patience / 2):
			return
		}
	}
}

func TestNoInterruptIsLostAsAHoldEnds(t *testing.T) {
	s := newSite(t)
	sent := strconv.Itoa(times(1000, 8))
	inParallel(8, func(int) {
		out, err := s.command(bare, role("releases", sent)...).Output()
		if err != nil || string(out) != sent+"\n" {
			t.Errorf("of %s signals, %q arrived: %v", sent, out, err)
		}
	})
}
