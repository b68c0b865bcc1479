package steps

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/timeline"
	"github.com/contain/contain/internal/environ"
)

// SocketVariable names a run's socket to its command. RunVariable has the run's id.
const (
	SocketVariable = "CONTAIN_SOCKET"
	RunVariable    = "CONTAIN_RUN"
)

const socketName = "socket"

var errEnded = errors.New("the run has ended")

// A request is a save, unless it has Undo or Hook.
type request struct {
	Cause store.Cause
	Text  string
	Undo  *Undo
	Hook  *hookCall
}

// An Undo asks a run to take back some of its own steps.
type Undo struct {
	timeline.Choice
	Paths           []string
	Force, OnlyPlan bool
}

type reply struct {
	Step    int
	Outcome checkpoint.Outcome
	Err     string
}

// withAddress calls use with a name for a socket that fits in an address, which has only about 100 bytes.
func withAddress(socket string, use func(address string) error) error {
	if len(socket) < 100 || runtime.GOOS != "linux" {
		return use(socket)
	}
	dir, err := os.Open(filepath.Dir(socket))
	if err != nil {
		return err
	}
	defer dir.Close()
	return use(fmt.Sprint("/proc/self/fd/", dir.Fd(), "/", filepath.Base(socket)))
}

func (r *Recorder) listen() error {
	socket := filepath.Join(r.Dir, socketName)
	return withAddress(socket, func(address string) error {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: address})
		if err != nil {
			return err
		}
		listener.SetUnlinkOnClose(false) // the address may be of no use by then
		r.listener, r.Socket = listener, socket
		r.running.Go(func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				go r.serve(conn)
			}
		})
		return nil
	})
}

func (r *Recorder) serve(conn net.Conn) {
	defer conn.Close()
	var asked request
	var answer reply
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute)) // without one it only waits longer
	err := gob.NewDecoder(conn).Decode(&asked)
	switch {
	case err != nil:
		return
	case asked.Hook != nil:
		err = r.do(func(ctx context.Context) error { return r.hook(ctx, *asked.Hook) })
	case asked.Undo != nil:
		err = r.do(func(ctx context.Context) (err error) {
			answer.Outcome, err = r.undo(ctx, *asked.Undo)
			return err
		})
	case slices.Contains([]store.Cause{store.Quiet, store.Prompt, store.Command, store.Idle, store.Asked}, asked.Cause):
		answer.Step, err = r.Save(asked.Cause, asked.Text)
	default:
		err = fmt.Errorf("%q is no cause for a save", asked.Cause)
	}
	if err != nil {
		answer = reply{Err: err.Error()}
	}
	_ = gob.NewEncoder(conn).Encode(answer) // a hook may have stopped waiting
}

func (r *Recorder) undo(ctx context.Context, asked Undo) (checkpoint.Outcome, error) {
	if _, err := r.save(ctx, store.Quiet, ""); err != nil {
		return checkpoint.Outcome{}, err
	}
	h, err := checkpoint.Open(ctx, r.user)
	if err != nil {
		return checkpoint.Outcome{}, err
	}
	defer h.Close()
	run, err := h.Find("", r.run.ID)
	if err != nil {
		return checkpoint.Outcome{}, err
	}
	return h.Undo(ctx, checkpoint.UndoRequest{Run: run, Choice: asked.Choice, Paths: asked.Paths, Force: asked.Force, DryRun: asked.OnlyPlan})
}

// removeDead removes the directories of runs that were killed.
func removeDead(base string) {
	entries, _ := os.ReadDir(base)
	for _, entry := range entries {
		dir := filepath.Join(base, entry.Name())
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		conn, err := dial(context.Background(), filepath.Join(dir, socketName))
		if err == nil {
			conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.RemoveAll(dir) // the next run tries again
		}
	}
}

func dial(ctx context.Context, socket string) (conn net.Conn, err error) {
	err = withAddress(socket, func(address string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", address)
		return err
	})
	return conn, err
}

// A Client speaks to the run that this process is in.
type Client struct {
	Run    string
	socket string
}

// Inside returns the client of the run that an environment belongs to, and whether there is one.
func Inside(e environ.Env) (Client, bool) {
	c := Client{Run: e.Get(RunVariable), socket: e.Get(SocketVariable)}
	return c, c.Run != "" && c.socket != ""
}

// Save is [Recorder.Save].
func (c Client) Save(ctx context.Context, cause store.Cause, text string) (step int, err error) {
	answer, err := c.ask(ctx, request{Cause: cause, Text: text})
	return answer.Step, err
}

// Undo is [checkpoint.History.Undo] for the run's own steps.
func (c Client) Undo(ctx context.Context, undo Undo) (checkpoint.Outcome, error) {
	answer, err := c.ask(ctx, request{Undo: &undo})
	return answer.Outcome, err
}

func (c Client) ask(ctx context.Context, asked request) (answer reply, err error) {
	conn, err := dial(ctx, c.socket)
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		err = gob.NewEncoder(conn).Encode(asked)
	}
	if err == nil {
		err = gob.NewDecoder(conn).Decode(&answer)
	}
	switch {
	case err != nil:
		return reply{}, fmt.Errorf("run %s does not answer, and may have ended: %w", c.Run, cmp.Or(context.Cause(ctx), err))
	case answer.Err != "":
		return reply{}, errors.New(answer.Err)
	}
	return answer, nil
}
