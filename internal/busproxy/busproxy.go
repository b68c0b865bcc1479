// Package busproxy runs xdg-dbus-proxy, which gives a run a few names on the
// session bus and hides the rest.
package busproxy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// patience bounds the wait for a proxy that hangs.
const patience = 10 * time.Second

// A Proxy listens at Socket until [Proxy.Stop], or until this process ends.
type Proxy struct {
	Socket string

	cmd      *exec.Cmd
	lifeline *os.File // the proxy exits when this is closed
}

// Start runs program in front of the bus at address, with its socket in a new
// directory in base. It returns once the socket listens.
func Start(program, address, base string, names []string) (*Proxy, error) {
	dir, err := os.MkdirTemp(base, "contain-bus-")
	if err != nil {
		return nil, err
	}
	p := &Proxy{Socket: filepath.Join(dir, "bus")}
	if err := p.start(program, address, names); err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

func (p *Proxy) start(program, address string, names []string) error {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	p.lifeline = ours
	cmd := exec.Command(program, "--fd=3", address, p.Socket, "--filter")
	for _, name := range names {
		cmd.Args = append(cmd.Args, "--talk="+name)
	}
	var stderr strings.Builder
	cmd.Dir, cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = "/", []*os.File{theirs}, &stderr, time.Second
	leaveTerminal(cmd)
	err = cmd.Start()
	_ = theirs.Close()
	if err != nil {
		return err
	}
	// It writes one byte when it is ready.
	_ = ours.SetReadDeadline(time.Now().Add(patience))
	if _, err := ours.Read(make([]byte, 1)); err != nil {
		_ = errors.Join(cmd.Process.Kill(), cmd.Wait())
		return fmt.Errorf("%s did not start: %s", program, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	p.cmd = cmd
	return nil
}

// Stop ends the proxy and removes its socket. It does nothing to a nil Proxy.
func (p *Proxy) Stop() {
	if p == nil {
		return
	}
	_ = p.lifeline.Close()
	if p.cmd != nil {
		_ = errors.Join(p.cmd.Process.Kill(), p.cmd.Wait())
	}
	_ = os.RemoveAll(filepath.Dir(p.Socket))
}
