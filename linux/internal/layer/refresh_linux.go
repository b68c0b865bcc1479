package layer

// An overlay remembers each name that it has looked up, and does not expect its lower
// side to change. So when a name comes or goes in the host's directory, the overlay is
// reconfigured, with no new options, which makes it forget all that are not in use.
// Nothing says when a name falls out of use, so that is repeated at growing intervals.

import (
	"encoding/binary"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxWatches leaves the user's limit to other programs. Shallow directories come first.
	maxWatches = 512
	// watchDelay spares the shortest runs the cost of watching, which makes an exit slower.
	watchDelay = 20 * time.Millisecond
	// refreshPause bounds the work that a busy /tmp can cause.
	refreshPause = 5 * time.Millisecond
)

// A refresher keeps one overlay up to date with the host's directory beneath it.
type refresher struct {
	path    string
	context int      // the overlay's, from fspick
	skipped []string // the grants, which are not seen through it

	events  int
	watched map[int]string
}

// run never returns, unless the user has no inotify instance left.
func (r *refresher) run() {
	time.Sleep(watchDelay)
	var err error
	if r.events, err = unix.InotifyInit1(unix.IN_CLOEXEC); err != nil {
		return
	}
	r.watched = map[int]string{}
	r.watch(r.path)
	for buffer := make([]byte, 64<<10); ; time.Sleep(refreshPause) {
		r.refreshUntilAnEvent()
		size, _ := unix.Read(r.events, buffer)
		_ = unix.FsconfigReconfigure(r.context) // at once, and again above for what the new watches have missed
		r.follow(buffer[:max(size, 0)])
	}
}

// refreshUntilAnEvent doubles its wait each time, so that a quiet /tmp costs next to nothing.
func (r *refresher) refreshUntilAnEvent() {
	events := []unix.PollFd{{Fd: int32(r.events), Events: unix.POLLIN}}
	for wait := refreshPause; ; {
		_ = unix.FsconfigReconfigure(r.context)
		timeout := unix.NsecToTimespec(wait.Nanoseconds())
		ready, err := unix.Ppoll(events, &timeout, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if ready > 0 || err != nil {
			return
		}
		wait *= 2
	}
}

// watch adds dir and the directories beneath it.
func (r *refresher) watch(dir string) {
	const names = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
	for queue := []string{dir}; len(queue) > 0 && len(r.watched) < maxWatches; queue = queue[1:] {
		if withinAny(r.skipped, queue[0]) {
			continue
		}
		id, err := unix.InotifyAddWatch(r.events, queue[0], names)
		if err != nil {
			continue // it has gone, or is another user's
		}
		r.watched[id] = queue[0]
		entries, _ := os.ReadDir(queue[0])
		for _, entry := range entries {
			if entry.IsDir() {
				queue = append(queue, queue[0]+"/"+entry.Name())
			}
		}
	}
}

// follow keeps the watches in step with the directories. Each event is a struct inotify_event.
func (r *refresher) follow(events []byte) {
	for len(events) >= unix.SizeofInotifyEvent {
		id, mask := int(int32(binary.NativeEndian.Uint32(events))), binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
		if mask&unix.IN_IGNORED != 0 {
			delete(r.watched, id)
		}
		if mask&unix.IN_ISDIR != 0 && mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0 {
			r.watch(r.watched[id] + "/" + unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end]))
		}
		events = events[end:]
	}
}
