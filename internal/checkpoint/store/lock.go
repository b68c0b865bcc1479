package store

import (
	"context"
	"errors"
	"os"
	"time"
)

// ErrBusy means that another process holds a lock.
var ErrBusy = errors.New("another contain is using it")

type lockKind int

const (
	shared lockKind = iota
	exclusive
)

// A Lock is held until it is released, or until its process dies.
type Lock struct{ file *os.File }

// tryLock makes the file if it is missing. It opens it for reading only, so
// that a contained command, to which the store is read-only, can list changes.
func tryLock(path string, kind lockKind) (*Lock, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	err = flock(file, kind)
	if err != nil {
		file.Close()
		return nil, err
	}
	return &Lock{file: file}, nil
}

// waitForLock polls, because a wait in the kernel could not be cancelled.
func waitForLock(ctx context.Context, path string, kind lockKind) (*Lock, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*time.Minute, ErrBusy)
	defer cancel()
	for {
		lock, err := tryLock(path, kind)
		if !errors.Is(err, ErrBusy) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Release gives the lock up. It may be called more than once.
func (l *Lock) Release() {
	// Closing is not enough: a child that is being forked has the file open too.
	unlock(l.file)
	l.file.Close()
}

// File returns the locked file. A child that has it open keeps the lock if this process dies.
func (l *Lock) File() *os.File { return l.file }
