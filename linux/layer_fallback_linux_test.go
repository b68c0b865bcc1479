package linux

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

// obstacles are seccomp filters that make this machine like another.
var obstacles = map[string][]unix.SockFilter{
	// As Docker's default profile does.
	"no namespaces": slices.Concat(refusing(unix.SYS_UNSHARE), []unix.SockFilter{
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_CLONE, Jf: 3},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: 16}, // the first argument
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: unix.CLONE_NEWUSER, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
	}),
	// As Ubuntu's AppArmor rule does.
	"no mounts": refusing(unix.SYS_MOUNT, unix.SYS_MOVE_MOUNT),
	// The last step fails, when all else has been mounted.
	"nothing read-only": refusing(unix.SYS_MOUNT_SETATTR),
	"no joining":        refusing(unix.SYS_SETNS),
	// As WSL's mirrored networking does.
	"listener": nil,
}

func refusing(numbers ...uint32) (program []unix.SockFilter) {
	for _, number := range numbers {
		program = append(program,
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: number, Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)})
	}
	return program
}

func init() {
	roles["filtered"] = func(args []string) {
		runtime.LockOSThread()
		program := slices.Concat(
			[]unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}}, // the call's number
			obstacles[args[0]],
			[]unix.SockFilter{{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}})
		var flags uintptr
		if args[0] == "listener" {
			flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER
		}
		must(0, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
		listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
		if errno != 0 {
			panic(errno)
		}
		if flags != 0 {
			must(unix.FcntlInt(listener, unix.F_SETFD, 0))
		}
		must(0, syscall.Exec(args[1], args[1:], os.Environ()))
	}
	// Its arguments are the way to launch, the mode of namespaces, and a site.
	roles["chmod both"] = func(args []string) {
		s := site{root: args[2], outside: args[3]}
		p := s.restricted(core.Restrictions{Namespaces: core.Mode(args[1]), PrivateTemp: core.ModeAuto})
		cmd := s.script(`chmod 600 "$O/f" "` + s.root + `/f"; :`)
		o := Options{OnStart: func(s core.Support) {
			fmt.Fprintln(os.Stderr, "guard:", s.Guard, "gaps:", s.Gaps, "skipped:", s.Skipped)
		}}
		var err error
		switch args[0] {
		case "Supervise":
			_, err = Supervise(p, cmd, o)
		case "Start without the hook":
			hooked.Store(false)
			fallthrough
		case "Start":
			if err = Start(p, cmd, o); err == nil {
				err = cmd.Wait()
			}
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "unavailable:", errors.Is(err, core.ErrContainmentUnavailable), err)
		}
	}
}

// chmodBoth reports what was said, and whether the command ran. It must never
// change the outside.
func chmodBoth(t *testing.T, obstacle, launch string, namespaces core.Mode) (said string, ran bool) {
	t.Helper()
	s := newSite(t)
	put(t, s.root+"/f", "")
	put(t, s.outside+"/f", "")
	argv := role("chmod both", launch, string(namespaces), s.root, s.outside)
	_, said = failure(s.command(bare, role("filtered", append([]string{obstacle}, argv...)...)...))
	if modeOf(s.outside+"/f") != 0o644 {
		t.Errorf("the outside changed: %s", said)
	}
	return said, modeOf(s.root+"/f") == 0o600
}

func TestLayerFallsBackOrRefuses(t *testing.T) {
	needLayer(t)
	for _, c := range []struct{ obstacle, launch, fix string }{
		{"no namespaces", "Start", "allow namespaces"},
		{"no namespaces", "Supervise", "allow namespaces"},
		{"no mounts", "Start", "allow namespaces and mounts"},
		{"no mounts", "Supervise", "allow namespaces and mounts"},
		{"nothing read-only", "Supervise", "allow namespaces and mounts"},
		{"no joining", "Supervise", "setns is refused, as inside another contain run"},
		{"none", "Start without the hook", "call MaybeRunHelper"},
	} {
		t.Run(c.obstacle+", "+c.launch, func(t *testing.T) {
			said, ran := chmodBoth(t, c.obstacle, c.launch, core.ModeAuto)
			if !ran || !strings.Contains(said, "guard: true gaps: []") || !strings.Contains(said, c.fix) || !strings.Contains(said, "private-temp") {
				t.Errorf("auto: ran %v: %s", ran, said)
			}
			said, ran = chmodBoth(t, c.obstacle, c.launch, core.ModeRequire)
			if ran || !strings.HasPrefix(said, "unavailable: true") || !strings.Contains(said, c.fix) {
				t.Errorf("require: ran %v: %s", ran, said)
			}
		})
	}
}

func TestLayerServesAMachineWhoseListenerIsTaken(t *testing.T) {
	needLayer(t)
	for _, launch := range []string{"Start", "Supervise"} {
		if said, ran := chmodBoth(t, "listener", launch, core.ModeOff); ran || !strings.Contains(said, "listener is taken") {
			t.Errorf("control: ran %v: %s", ran, said)
		}
		if said, ran := chmodBoth(t, "listener", launch, core.ModeAuto); !ran || !strings.Contains(said, "guard: false gaps: []") {
			t.Errorf("%s: ran %v: %s", launch, ran, said)
		}
	}
}

// Landlock forbids mounts, so a run inside another goes back to the guard.
func TestLayerInsideAnother(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	put(t, s.root+"/inner/f", "")
	put(t, s.root+"/f", "")
	got := runInside(t, s.restricted(withLayer), s.script(`as "chmod both" Supervise auto "$PWD/inner" "$PWD"`))
	if !strings.Contains(got.output, "guard: true") || modeOf(s.root+"/inner/f") != 0o600 || modeOf(s.root+"/f") != 0o644 {
		t.Errorf("got %+v", got)
	}
}

func TestRootTheRefusalOnUbuntuGivesTheAppArmorRule(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	program, home := copyOfSelf(t)
	mountTmpfs(t, "/proc/sys/kernel")
	put(t, "/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n")
	put(t, home+"/root/f", "")
	cmd := exec.Command(program, "--role", "filtered", "no mounts", program, Sentinel, "--root", home+"/root", "--namespaces", "require", "--", "true")
	cmd.Dir, cmd.SysProcAttr = home, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: ordinaryID, Gid: ordinaryID}}
	rule := fmt.Sprintf(" %q flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/contain.", program)
	if code, said := failure(cmd); code != 125 || !strings.Contains(said, rule) {
		t.Errorf("got %d: %s", code, said)
	}
}
