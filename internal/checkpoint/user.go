package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"github.com/contain/contain/internal/checkpoint/gitfile"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/scratch"
	"github.com/contain/contain/internal/term"
)

var errNoHome = errors.New("there is no home directory to keep checkpoints in; set HOME or XDG_STATE_HOME")

// ErrInsideRun means that the store is out of reach because this process is contained.
var ErrInsideRun = errors.New("this is inside another run, which keeps the checkpoints out of reach; leave contain first")

// A user is whose store it is, and how to tell them of slow work.
type user struct {
	home     string
	getenv   func(string) string
	progress func(message string)
}

func (u user) dir() string { return Dir(u.home, u.getenv) }

func (u user) create(ctx context.Context) (*History, error) { return u.connect(ctx, store.Create) }

func (u user) open(ctx context.Context) (*History, error) { return u.connect(ctx, store.Open) }

func (u user) connect(ctx context.Context, open func(context.Context, string) (*store.Store, error)) (*History, error) {
	if u.dir() == "" {
		return nil, errNoHome
	}
	defer u.report(func() string { return "waiting for another contain to tidy the checkpoints" })()
	s, err := open(ctx, u.dir())
	if err != nil {
		return nil, err
	}
	return &History{user: u, store: s}, nil
}

// explain adds the place and the next step to an error from writing the store.
func (u user) explain(err error) error {
	if errors.Is(err, errNoHome) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	isRefused := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
	if isRefused && u.getenv(scratch.RootVariable) != "" {
		return ErrInsideRun
	}
	return fmt.Errorf("the store in %s cannot be written: %w; mend that, or set XDG_STATE_HOME to a directory of yours that has room", term.Quote(u.dir()), err)
}

// globalIgnore returns the text of the user's ignore file for all repositories.
func (u user) globalIgnore() []byte {
	configHome := u.getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(configHome) {
		configHome = filepath.Join(u.home, ".config")
	}
	configs := []string{filepath.Join(configHome, "git", "config"), filepath.Join(u.home, ".gitconfig")}
	if chosen := u.getenv("GIT_CONFIG_GLOBAL"); chosen != "" {
		configs = []string{chosen}
	}
	file := filepath.Join(configHome, "git", "ignore")
	for _, config := range configs {
		settings, _ := gitfile.ParseConfig(fspath.Peek(config)) // without it, more is saved
		for _, value := range gitfile.Values(settings, "core", "excludesfile") {
			file = fspath.Expand(u.home, value)
		}
	}
	return fspath.Peek(file)
}
