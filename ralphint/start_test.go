//go:build linux || darwin

package ralphint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/environ"
)

func (w world) run(cmd *exec.Cmd, o Options) error {
	p, err := Start(w.Context(), cmd, o)
	if err != nil {
		return err
	}
	return p.Wait()
}

func TestContainmentIsNeverDerivedFromDir(t *testing.T) {
	w := containedWorld(t)
	w.must(w.run(w.sh("touch $O/unconfined"), Options{}))
	w.wantEmpty(w.root)

	var exit *exec.ExitError
	if err := w.run(w.sh("touch inside $O/contained"), Options{ContainmentRoot: w.root}); !errors.As(err, &exit) {
		t.Errorf("got %v, want the command's own failure", err)
	}
	if !exists(w.out+"/unconfined") || !exists(w.root+"/inside") || exists(w.out+"/contained") {
		t.Error("the wrong files were written")
	}
}

func TestStartFailsClosed(t *testing.T) {
	w := containedWorld(t)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Start(ended, w.sh("touch ran"), Options{ContainmentRoot: w.root}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	for want, o := range map[error]Options{
		core.ErrRootNotAbsolute:   {ContainmentRoot: "."},
		core.ErrGrantUnresolvable: {ContainmentRoot: w.root, ContainmentWritePaths: []string{w.out + "/absent"}},
		core.ErrUnknownGap:        {ContainmentRoot: w.root, AcceptGaps: []core.Gap{"all"}},
		core.ErrPathEscapes:       {ContainmentRoot: w.root, Declarations: core.Declarations{Inputs: []string{"../x"}}},
		ErrUnknownPreset:          {ContainmentRoot: w.root, Presets: []Preset{"all"}},
	} {
		if _, err := Start(t.Context(), w.sh("touch ran"), o); !errors.Is(err, want) || core.ExitCode(err) != 125 {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if _, err := Start(t.Context(), exec.Command("no-such-program"), Options{ContainmentRoot: w.root}); core.ExitCode(err) != 127 {
		t.Errorf("got %v, want not found", err)
	}
	w.wantEmpty(w.root)
}

func TestMixedPool(t *testing.T) {
	w := containedWorld(t)
	yes, no := true, false
	var log strings.Builder
	sink := JSONLines(&log)
	var pool sync.WaitGroup
	for _, b := range []Binding{{Name: "new"}, {Name: "able", SupportsContainment: &yes}, {Name: "old", SupportsContainment: &no}} {
		for _, root := range []string{"", w.root} {
			for turn := range 4 {
				pool.Go(func() {
					name := fmt.Sprintf("%s-%d-%d", b.Name, turn, len(root))
					o := Options{ContainmentRoot: root, Binding: b, Events: sink, Scope: Scope{TaskID: name}}
					err := w.run(w.sh("touch $N $O/$N", "N="+name), o)
					refused := root != "" && b.Name == "old"
					if errors.Is(err, ErrProviderIncapable) != refused || exists(w.root+"/"+name) == refused || exists(w.out+"/"+name) != (root == "") {
						t.Errorf("%s under %q: wrong files, or wrong error %v", b.Name, root, err)
					}
				})
			}
		}
	}
	pool.Wait()
	for part, want := range map[string]int{"\n": 24, `"worker.run_ended"`: 20, `"worker.admission_refused","stream":"service","task_id":"old`: 4, `"provider":"old"`: 8} {
		if strings.Count(log.String(), part) != want {
			t.Errorf("want %q %d times in:\n%s", part, want, &log)
		}
	}
}

func TestAValidatedPathSwappedForASymlinkIsStoppedByTheKernel(t *testing.T) {
	for _, contained := range []bool{false, true} {
		w := containedWorld(t)
		w.must(os.Mkdir(w.root+"/build", 0o755))
		o := Options{Declarations: core.Declarations{Outputs: []string{"build/report"}}}
		if contained {
			o.ContainmentRoot = w.root
		}
		cmd := w.sh("read go; echo x >build/report")
		stdin, err := cmd.StdinPipe()
		w.must(err)
		p, err := Start(t.Context(), cmd, o)
		w.must(err)
		w.must(errors.Join(os.Remove(w.root+"/build"), os.Symlink(w.out, w.root+"/build"), stdin.Close()))
		if err := p.Wait(); !errors.Is(err, core.ErrPathEscapes) {
			t.Errorf("the check at completion gave %v", err)
		}
		if exists(w.out+"/report") == contained {
			t.Errorf("contained: %v, and so is written outside", contained)
		}
	}
}

func TestTheContextEndsTheGroupAndScratchGoes(t *testing.T) {
	w := containedWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cmd := w.sh("sleep 600 & echo; wait")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := cmd.StdoutPipe()
	w.must(err)
	p, err := Start(ctx, cmd, Options{ContainmentRoot: w.root})
	w.must(err)
	_, err = stdout.Read(make([]byte, 1))
	w.must(err)
	temp := environ.Of(cmd).Get("TMPDIR")
	if !exists(temp) {
		t.Error("no scratch directory")
	}
	cancel()
	_, err = io.ReadAll(stdout) // returns once sleep is gone too
	w.must(err)
	if err := p.Wait(); !errors.Is(err, context.Canceled) || !errors.Is(p.Wait(), err) || exists(temp) {
		t.Errorf("got %v; scratch exists: %v", err, exists(temp))
	}
}

func TestWhatIsCreatedBelongsToTheCommandsUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can start a command as another user")
	}
	t.Setenv("TMPDIR", "/tmp") // root's own may be private
	w := containedWorld(t)
	for _, dir := range []string{w.root, w.home, filepath.Dir(w.root), filepath.Dir(filepath.Dir(w.root))} {
		w.must(os.Chmod(dir, 0o755))
	}
	cmd := w.sh("touch $TMPDIR/x ~/.config/tool/x && mkdir $GOCACHE")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	w.must(w.run(cmd, Options{ContainmentRoot: w.root, Binding: Binding{WritePaths: []string{"~/.config/tool"}}}))
	if !exists(w.home + "/.config/tool/x") {
		t.Error("nothing was written")
	}
}

func TestOnRefusal(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the macOS log is slow and lossy")
	}
	w := containedWorld(t)
	var mu sync.Mutex
	var got []Refusal
	w.must(w.run(w.sh("touch inside; mkdir ~/.npm; true"), Options{ContainmentRoot: w.root, OnRefusal: func(r Refusal) {
		mu.Lock()
		defer mu.Unlock()
		got = append(got, r)
	}}))
	mu.Lock()
	defer mu.Unlock()
	if len(got) != 1 || got[0].Op != core.OpMkdir || got[0].Path != w.home+"/.npm" || got[0].Fix.Preset != PresetNpm {
		t.Errorf("got %+v", got)
	}
	w.wantEmpty(w.home)
}
