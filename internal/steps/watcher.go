package steps

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/contain/contain/internal/checkpoint/snapshot"
	"github.com/contain/contain/internal/fspath"
)

// mostPaths is how many changes are noted one by one. After that a scan of everything is no slower.
const mostPaths = 20_000

// A watcher notes which paths change. It watches the directories that a scan enters,
// so it never looks into those that are not saved.
//
// One that cannot watch is blind, and says that everything may have changed. So is
// any on macOS, where watching takes a descriptor for each file.
type watcher struct {
	notifier *fsnotify.Watcher
	ownDir   string
	trees    []string
	most     int // watches; the command and the user's editor need some too
	wake     chan struct{}
	caughtUp chan struct{}

	mu          sync.Mutex
	watched     map[string]bool
	changed     *snapshot.Changed // nil for everything
	paths       int
	first, last time.Time // of the events that call for a save
	marker      string    // the file whose event take waits for
	isScanning  bool
	isBlind     bool
}

// newWatcher may make files in ownDir.
func newWatcher(ownDir string, trees []string) *watcher {
	w := &watcher{ownDir: ownDir, trees: trees, wake: make(chan struct{}, 1), caughtUp: make(chan struct{}, 1), watched: map[string]bool{}, isBlind: true}
	limit, _ := strconv.Atoi(strings.TrimSpace(string(fspath.Peek("/proc/sys/fs/inotify/max_user_watches"))))
	if w.most = limit / 4; runtime.GOOS != "linux" {
		return w
	}
	notifier, err := fsnotify.NewBufferedWatcher(1024)
	if err != nil {
		return w
	}
	w.notifier, w.isBlind = notifier, notifier.Add(ownDir) != nil
	go func() {
		for event := range notifier.Events {
			w.note(event)
		}
	}()
	go func() {
		// The notifier holds its own lock while it reports an error, so this must wait for nothing.
		for err := range notifier.Errors {
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				go w.lostTrack()
			}
		}
	}()
	return w
}

// close does not wait for the kernel, which takes some milliseconds over it.
func (w *watcher) close() {
	if w != nil && w.notifier != nil {
		go w.notifier.Close()
	}
}

// woken gets a value at the first event after a save. A nil watcher's never does.
func (w *watcher) woken() <-chan struct{} {
	if w == nil {
		return nil
	}
	return w.wake
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (w *watcher) note(event fsnotify.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if filepath.Dir(event.Name) == w.ownDir {
		if event.Name == w.marker {
			w.marker = ""
			signal(w.caughtUp)
		}
		return
	}
	if w.watched[event.Name] && event.Has(fsnotify.Rename) {
		w.forget(event.Name) // its watches would go on reporting under the old names
	} else if event.Has(fsnotify.Remove | fsnotify.Create) {
		delete(w.watched, event.Name)
	}
	if w.paths++; w.paths > mostPaths {
		w.changed = nil
	}
	w.changed.Add(event.Name)
	// A scan opens up unreadable files, and editors have git take its lock all the time.
	isNoise := (w.isScanning && event.Op == fsnotify.Chmod) || strings.HasSuffix(event.Name, "/index.lock")
	if !isNoise {
		w.callForSave()
	}
}

func (w *watcher) callForSave() {
	if w.last = time.Now(); w.first.IsZero() {
		w.first = w.last
		signal(w.wake)
	}
}

func (w *watcher) forget(dir string) {
	for path := range w.watched {
		if fspath.Within(dir, path) {
			delete(w.watched, path)
			_ = w.notifier.Remove(path) // it may be gone
		}
	}
}

// lostTrack starts afresh, since the events that were lost may have renamed directories.
func (w *watcher) lostTrack() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.forget("/")
	w.changed = nil
	w.callForSave()
	signal(w.caughtUp)
}

// add watches a directory or a file.
func (w *watcher) add(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isBlind || w.watched[path] {
		return
	}
	err := w.notifier.Add(path)
	if w.watched[path] = err == nil; errors.Is(err, syscall.ENOSPC) || len(w.watched) > w.most {
		w.isBlind = true
		w.close()
	}
}

// activity returns the times of the first and the last event since take.
func (w *watcher) activity() (first, last time.Time, isBlind bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.first, w.last, w.isBlind
}

// take returns all that has changed up to now, or nil for everything. A scan must follow, and then endScan.
func (w *watcher) take() *snapshot.Changed {
	isComplete := w.catchUp()
	var files []string
	for _, tree := range w.trees {
		// No watched directory tells of a tree's own coming and going.
		if !w.isWatched(tree) || !fspath.IsDir(tree) {
			files = append(files, tree)
			w.add(tree)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	changed := w.changed
	w.changed, w.paths, w.first, w.isScanning = new(snapshot.Changed), 0, time.Time{}, true
	if !isComplete || w.isBlind {
		return nil
	}
	for _, file := range files {
		changed.Add(file)
	}
	return changed
}

func (w *watcher) isWatched(path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.watched[path]
}

func (w *watcher) endScan() {
	w.catchUp()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isScanning = false
}

// catchUp reports whether every event so far has been noted. Events come in order,
// so it causes one and waits for that.
func (w *watcher) catchUp() bool {
	if _, _, isBlind := w.activity(); isBlind {
		return false
	}
	marker := filepath.Join(w.ownDir, "marker-"+strconv.FormatInt(time.Now().UnixNano(), 36))
	w.mu.Lock()
	w.marker = marker
	select {
	case <-w.caughtUp:
	default:
	}
	w.mu.Unlock()
	if os.WriteFile(marker, nil, 0o600) != nil {
		return false
	}
	defer os.Remove(marker)
	select {
	case <-w.caughtUp:
		return true
	case <-time.After(2 * time.Second):
		return false
	}
}
