package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/scratch"
	"github.com/contain/contain/internal/term"
)

var errNoHome = errors.New("there is no home directory to keep checkpoints in; set HOME or XDG_STATE_HOME")

// ErrInsideRun means that the store is out of reach because this process is contained.
var ErrInsideRun = errors.New("this is inside another run, which keeps the checkpoints out of reach; leave contain first")

var errHidden = fmt.Errorf("checkpoints may hold copies of hidden paths: %w", ErrInsideRun)

// A User is whose store it is, and how to tell them of slow work.
type User struct {
	environ.Env
	// Progress, if set, gets a message now and then while the work is slow. It
	// is called from another goroutine, but never after the call has returned.
	Progress func(message string)
}

// Dir returns the store's directory, which need not exist, or "" if the user
// has no state directory. No command may be allowed to write there.
func (u User) Dir() string { return catalog.OwnState(u.Env, "checkpoints") }

func (u User) create(ctx context.Context) (*History, error) { return u.connect(ctx, store.Create) }

func (u User) open(ctx context.Context) (*History, error) { return u.connect(ctx, store.Open) }

func (u User) connect(ctx context.Context, open func(context.Context, string) (*store.Store, error)) (*History, error) {
	if u.Dir() == "" {
		return nil, errNoHome
	}
	if slices.Contains(u.Hidden(), fspath.Resolve(u.Dir())) {
		return nil, errHidden
	}
	defer u.report(func() string { return "waiting for another contain to tidy the checkpoints" })()
	s, err := open(ctx, u.Dir())
	if err != nil {
		return nil, err
	}
	return &History{User: u, store: s}, nil
}

// explain adds the place and the next step to an error from writing the store.
func (u User) explain(err error) error {
	isRefused := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
	switch {
	case err == nil || errors.Is(err, errNoHome) || errors.Is(err, errHidden) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return err
	case isRefused && u.Get(scratch.RootVariable) != "":
		return ErrInsideRun
	case errors.Is(err, store.ErrUnknownFormat):
		return fmt.Errorf("the store is in %s, and %w", term.Quote(u.Dir()), err)
	}
	return fmt.Errorf("the store in %s cannot be written: %w; mend that, or set XDG_STATE_HOME to a directory of yours that has room", term.Quote(u.Dir()), err)
}
