package linux

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/landlock"
	"golang.org/x/sys/unix"
)

func init() {
	roles["listen and connect"] = func(paths []string) {
		for _, path := range paths {
			defer must(net.Listen("unix", path)).Close()
			fmt.Print(string(must(exec.Command(self(), "--role", "connect", path).Output())))
		}
	}
}

// isolating runs test with and without the layer, on a kernel that has the feature.
// On an older one it checks the gap instead. set turns the feature on.
func isolating(t *testing.T, sinceABI int, gap core.Gap, set func(*core.Restrictions, core.Mode), test func(*testing.T, core.Restrictions)) {
	for _, namespaces := range []core.Mode{core.ModeOff, core.ModeRequire} {
		t.Run("namespaces "+string(namespaces), func(t *testing.T) {
			if namespaces.On() {
				needLayer(t)
			}
			r := core.Restrictions{Namespaces: namespaces}
			set(&r, core.ModeRequire)
			if must(landlock.ABI()) >= sinceABI {
				test(t, r)
				return
			}
			s := newSite(t)
			err := Start(s.restricted(r), s.script("true >ran"), Options{})
			if open := new(core.GapError); !errors.As(err, &open) || open.Gap != gap || exists(s.root+"/ran") {
				t.Errorf("required: %v", err)
			}
			if got := runInside(t, must(s.restricted(r).Accept(gap)), s.script("true")); got.failed || !slices.Contains(got.support.Gaps, gap) {
				t.Errorf("accepted: %+v", got)
			}
			set(&r, core.ModeAuto)
			if got := runInside(t, s.restricted(r), s.script("true")); got.failed || len(got.support.Gaps) > 0 || len(got.support.Skipped) == 0 {
				t.Errorf("auto: %+v", got)
			}
		})
	}
}

func TestIsolatedSignals(t *testing.T) {
	set := func(r *core.Restrictions, m core.Mode) { r.IsolateSignals = m }
	isolating(t, 6, core.GapSignals, set, func(t *testing.T, r core.Restrictions) {
		s := newSite(t)
		// The bystander ends by itself when its input closes, unless it was killed first.
		survives := func(p core.Policy) bool {
			bystander := exec.Command("cat")
			input := must(bystander.StdinPipe())
			check(t, bystander.Start())
			script := fmt.Sprintf(`{ kill -KILL %d; sleep 600 & kill -KILL $!; wait $!; } 2>/dev/null; echo $?`, bystander.Process.Pid)
			if got := runInside(t, p, s.script(script)); got.output != "137\n" {
				t.Errorf("a signal within the run: %+v", got)
			}
			_ = input.Close()
			return bystander.Wait() == nil
		}
		if survives(s.restricted(core.Restrictions{Namespaces: r.Namespaces})) {
			t.Error("control: the signal did not arrive")
		}
		if !survives(must(s.restricted(r).Accept(core.GapSignals))) {
			t.Error("the signal arrived")
		}
	})
}

func TestIsolatedSockets(t *testing.T) {
	set := func(r *core.Restrictions, m core.Mode) { r.IsolateSockets = m }
	isolating(t, 9, core.GapSockets, set, func(t *testing.T, r core.Restrictions) {
		s := site{root: dirIn(t, "/tmp"), outside: dirIn(t, "/tmp")}
		abstract := fmt.Sprint("@", s.outside)
		refused := []string{serveSocket(t, s.outside+"/daemon"), serveSocket(t, s.root+"/daemon"), serveSocket(t, abstract)}
		allowed := []string{serveSocket(t, s.outside+"/named"), serveSocket(t, s.outside+"/dir/s")}
		r.Sockets = []string{s.outside + "/named", s.outside + "/dir"}
		own := []string{"own", abstract + "-own"}
		if r.Namespaces.On() {
			r.PrivateTemp = core.ModeRequire
			own[0] = s.outside + "-own" // in the private /tmp
		}
		script := fmt.Sprintf(`as connect %s %s %s %s %s; as "listen and connect" %s %s`, refused[0], refused[1], refused[2], allowed[0], allowed[1], own[0], own[1])
		if got := runInside(t, s.restricted(r), s.script(script)); got.output != "false\nfalse\nfalse\ntrue\ntrue\ntrue\ntrue\n" {
			t.Errorf("got %+v", got)
		}
		r.IsolateSockets = core.ModeOff
		if got := runInside(t, s.restricted(r), s.script(script)); got.output != "true\ntrue\ntrue\ntrue\ntrue\ntrue\ntrue\n" {
			t.Errorf("control: %+v", got)
		}

		r.IsolateSockets = core.ModeRequire
		p := s.restricted(r)
		check(t, errors.Join(os.Rename(s.outside+"/dir", s.outside+"/moved"), os.Symlink(s.outside, s.outside+"/dir")))
		if err := Start(p, s.script("true >ran"), Options{}); !errors.Is(err, core.ErrRestrictionInvalid) || exists(s.root+"/ran") {
			t.Errorf("a named directory that became a link: %v", err)
		}
	})
}

// Isolated signals take the one listener, and must give it up to a run that needs it.
func TestIsolatedSignalsLeaveRoomForAnInnerGuard(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	put(t, s.root+"/inner/f", "")
	put(t, s.root+"/f", "")
	r := withLayer
	r.IsolateSignals = core.ModeAuto
	got := runInside(t, s.restricted(r), s.script(`as "chmod both" Supervise auto "$PWD/inner" "$PWD"`))
	if got.failed || !strings.Contains(got.output, "guard: true") || modeOf(s.root+"/inner/f") != 0o600 || modeOf(s.root+"/f") != 0o644 {
		t.Errorf("got %+v", got)
	}
}

// Some vendors' kernels report an ABI whose scopes they reject.
func TestIsolationIsTriedAndNotAssumed(t *testing.T) {
	var f features
	r := core.Restrictions{IsolateSignals: core.ModeAuto, IsolateSockets: core.ModeRequire}
	chosen := f.chooseIsolation(r, func(landlock.Rights, landlock.Scopes) error { return unix.EINVAL })
	if chosen != (isolation{}) || len(f.enforced) > 0 || len(f.skipped) != 3 || f.refuseGaps(nil) == nil || f.refuseGaps([]core.Gap{core.GapSockets}) != nil {
		t.Errorf("chose %+v, with %+v", chosen, f)
	}
}
