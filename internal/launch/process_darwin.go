package launch

import (
	"errors"

	"golang.org/x/sys/unix"
)

// awaitExit waits for a child to exit, and leaves it for cmd.Wait to reap. It does
// not use waitid, which on macOS also returns when the child stops.
func awaitExit(pid int) error {
	queue, err := unix.Kqueue()
	if err != nil {
		return err
	}
	defer unix.Close(queue)
	exit := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD | unix.EV_ONESHOT, Fflags: unix.NOTE_EXIT}
	_, err = unix.Kevent(queue, []unix.Kevent_t{exit}, nil, nil)
	if errors.Is(err, unix.ESRCH) {
		return nil // it has exited already
	}
	if err != nil {
		return err
	}
	for {
		_, err := unix.Kevent(queue, nil, make([]unix.Kevent_t, 1), nil)
		if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// hasChildren is not asked here, where no supervisor adopts a run's orphans.
func hasChildren() bool { return false }
