package linux

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/contain/contain/core"
	"golang.org/x/sys/unix"
)

func TestLayerProtectsPaths(t *testing.T) {
	needLayer(t)
	protected := []string{".git/hooks/pre-commit", "a/b/secret", "cache/kept/f"}
	plant := func(t *testing.T) (site, core.Policy) {
		s := newSite(t)
		for _, path := range protected {
			put(t, s.root+"/"+path, "old")
		}
		put(t, s.root+"/f", "other")
		put(t, s.root+"/a/b/other", "other")
		r := withLayer
		for _, path := range []string{".git/hooks", "a/b/secret", "cache"} {
			r.Protected = append(r.Protected, core.Protection{Path: s.root + "/" + path})
		}
		r.Protected = append(r.Protected, core.Protection{Path: s.root + "/absent", Optional: true})
		return s, s.restricted(r, core.Grant{Path: s.root + "/cache/kept"})
	}
	intact := func(s site) bool {
		for _, path := range protected {
			if contents(s.root+"/"+path) != "old" || modeOf(s.root+"/"+path) != 0o644 {
				return false
			}
		}
		return !exists(s.root + "/.git/hooks/new")
	}
	for _, attempt := range []string{
		"echo new >.git/hooks/pre-commit", "echo new >.git/hooks/new", "chmod 755 .git/hooks/pre-commit", "rm -r .git",
		"as rename .git/hooks x", "as rename .git x", "echo new >>a/b/secret", "rm a/b/secret", "as rename f a/b/secret",
		"as rename a/b a/c", "as rename a z", "ln a/b/secret l && echo new >l", "echo new >cache/kept/f",
	} {
		t.Run(attempt, func(t *testing.T) {
			s, p := plant(t)
			if got := runInside(t, p, s.script(attempt)); !got.failed || !intact(s) {
				t.Errorf("got %+v", got)
			}
			if s, _ = plant(t); s.script(attempt).Run() != nil || intact(s) {
				t.Error("control: it changed nothing")
			}
		})
	}
	t.Run("work beside them", func(t *testing.T) {
		s, p := plant(t)
		got := runInside(t, p, s.script(`as rename f .git/f && as rename a/b/other moved && ln moved a/linked && cat a/b/secret && ls -A`))
		if got.output != "old.git\na\ncache\nmoved\n" || !slices.Contains(got.support.Enforced, core.FeatureProtect) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestLayerIsNeededToProtect(t *testing.T) {
	needLayer(t)
	s := newSite(t)
	put(t, s.root+"/f", "old")
	p := s.restricted(core.Restrictions{Protected: []core.Protection{{Path: s.root + "/f"}}})
	_, _, wrapErr := Backend{}.Wrap(p, "true", nil)
	for _, err := range []error{wrapErr, Start(p, s.script("echo new >f"), Options{})} {
		if gap := new(core.GapError); !errors.As(err, &gap) || gap.Gap != core.GapProtect || contents(s.root+"/f") != "old" {
			t.Errorf("got %v", err)
		}
	}
	got := runInside(t, must(p.Accept(core.GapProtect)), s.script("echo new >f"))
	if got.failed || !slices.Contains(got.support.Gaps, core.GapProtect) {
		t.Errorf("with the gap accepted: %+v", got)
	}
	// Accepting the gap does not switch protection off where it works.
	r := p.Restrictions()
	r.Namespaces = core.ModeAuto
	got = runInside(t, must(s.restricted(r).Accept(core.GapProtect)), s.script("echo newer >f"))
	if contents(s.root+"/f") != "new\n" || len(got.support.Gaps) > 0 {
		t.Errorf("with namespaces too: %+v", got)
	}
}

func withPrivateTemp(t *testing.T) core.Restrictions {
	return core.Restrictions{Namespaces: core.ModeRequire, PrivateTemp: core.ModeRequire, PrivateTempDir: dirIn(t, "/var/tmp")}
}

func TestLayerPrivateTemp(t *testing.T) {
	needLayer(t)
	for _, temp := range []string{"/tmp", "/dev/shm"} {
		t.Run(temp, func(t *testing.T) {
			host := dirIn(t, temp)
			s, r, fresh := site{root: host + "/root", outside: host + "/outside"}, withPrivateTemp(t), host+"-fresh"
			for _, path := range []string{"/root/f", "/granted/f", "/outside/f", "/outside/g"} {
				put(t, host+path, "host\n")
			}
			p := s.restricted(r, core.Grant{Path: host + "/granted"}, core.Grant{Path: "/dev/shm"})
			must(Backend{}.Probe(p)) // it must leave the directory fit for the run
			got := runInside(t, p, s.script(`cat "$O/f"; echo mine >`+fresh+` && chmod 600 `+fresh+` && cat `+fresh+` &&
				echo real >f && echo real >../granted/f; (echo changed >"$O/f"; chmod 600 "$O/f"; rm "$O/g") 2>/dev/null; :`))
			if got.output != "host\nmine\n" || !slices.Contains(got.support.Enforced, core.FeaturePrivateTemp) {
				t.Errorf("got %+v", got)
			}
			if contents(s.outside+"/f") != "host\n" || modeOf(s.outside+"/f") != 0o644 || !exists(s.outside+"/g") || exists(fresh) {
				t.Error("the host's files changed")
			}
			if contents(s.root+"/f") != "real\n" || contents(host+"/granted/f") != "real\n" {
				t.Error("a change in the root or the grant was lost")
			}
			store := r.PrivateTempDir + map[string]string{"/tmp": "/tmp/", "/dev/shm": "/tmp/from-dev-shm/"}[temp]
			if contents(store+filepath.Base(fresh)) != "mine\n" {
				t.Error("the new file was not kept")
			}
			if err := Start(p, s.script("true"), Options{}); err == nil || !strings.Contains(err.Error(), "empty directory") {
				t.Errorf("a second run with the same directory: %v", err)
			}
		})
	}
}

func TestLayerKeepsOddFilesOfSharedMemory(t *testing.T) {
	needLayer(t)
	s, r, host := newSite(t), withPrivateTemp(t), dirIn(t, "/dev/shm")
	got := runInside(t, s.restricted(r), s.script(`cd `+host+` && odd=$(printf 'a\377') && mkdir "$odd" && echo odd >"$odd/f" && mkfifo pipe &&
		truncate -s 1G unused sparse && echo end >>sparse && echo done`))
	store := r.PrivateTempDir + "/tmp/from-dev-shm/" + filepath.Base(host)
	if got.output != "done\n" || contents(store+"/a\xff/f") != "odd\n" || exists(store+"/unused") || exists(host+"/sparse") {
		t.Errorf("got %+v", got)
	}
	var sparse unix.Stat_t
	if err := unix.Stat(store+"/sparse", &sparse); err != nil || sparse.Size != 1<<30+4 || sparse.Blocks > 1<<13 {
		t.Errorf("the sparse file has %d bytes in %d blocks: %v", sparse.Size, sparse.Blocks, err)
	}
}

func TestLayerPrivateTempPassesSockets(t *testing.T) {
	needLayer(t)
	s, r, host := newSite(t), withPrivateTemp(t), dirIn(t, "/tmp")
	agent, daemon, named := serveSocket(t, host+"/ssh/a b"), serveSocket(t, host+"/daemon/s"), serveSocket(t, host+"/daemon/named")
	r.PrivateTempHidden, r.Sockets = []string{host + "/daemon"}, []string{named}
	before := modeOf(agent)
	connect := fmt.Sprintf("as connect '%s' %s %s", agent, daemon, named)
	if got := string(must(s.script(connect).Output())); got != "true\ntrue\ntrue\n" {
		t.Fatalf("control: %q", got)
	}
	got := runInside(t, s.restricted(r), s.script(connect+fmt.Sprintf("; (chmod 0 '%s'; rm '%[1]s') 2>/dev/null", agent)))
	if got.output != "true\nfalse\ntrue\n" || modeOf(agent) != before {
		t.Errorf("got %+v", got)
	}
}

// inOwnMounts reruns the calling test in a mount namespace of its own. It returns
// true there, and false in the first run once that has passed.
func inOwnMounts(t *testing.T) bool {
	t.Helper()
	needRoot(t)
	const mark = "CONTAIN_TEST_OWN_MOUNTS"
	if os.Getenv(mark) != "" {
		return true
	}
	cmd := exec.Command(self(), "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), mark+"=1"), &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNS}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

func mountTmpfs(t *testing.T, dir string) {
	t.Helper()
	check(t, os.MkdirAll(dir, 0o755))
	check(t, unix.Mount("none", dir, "tmpfs", 0, ""))
	t.Cleanup(func() { check(t, unix.Unmount(dir, unix.MNT_DETACH)) })
}

// WSL has such a mount at /tmp/.X11-unix.
func TestRootPrivateTempWithMountsBeneathIt(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	program, home := copyOfSelf(t)
	mountTmpfs(t, dirIn(t, "/tmp")+"/mounted")
	for _, id := range []uint32{0, ordinaryID} {
		cmd := exec.Command(program, "-test.run=^TestLayerPrivateTemp")
		cmd.Dir, cmd.Env = home, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("as user %d: %v\n%s", id, err, out)
		}
	}
}

func TestRootMountsArriveReadOnlyAndNoneLeavesTheLayer(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	check(t, unix.Mount("", "/", "", unix.MS_REC|unix.MS_SHARED, "")) // as systemd does
	for _, m := range []mode{bare, layered} {
		s := newSite(t)
		mountsBefore := contents("/proc/self/mountinfo")
		cmd := s.command(m, "/bin/sh", "-c", `echo up; read line; while $1 && chmod 1777 "$0/later"; do :; done; chmod 600 "$0/later/f"; echo done`,
			s.outside, fmt.Sprint(m == layered))
		input := must(cmd.StdinPipe())
		said := converse(t, cmd)
		said.expect("up")
		if contents("/proc/self/mountinfo") != mountsBefore {
			t.Errorf("%s: the host's mounts changed", m)
		}
		mountTmpfs(t, s.outside+"/later")
		put(t, s.outside+"/later/f", "")
		check(t, input.Close())
		said.expect("done")
		if changed := modeOf(s.outside+"/later/f") == 0o600; changed != (m == bare) {
			t.Errorf("%s: a file on a later mount changed: %v", m, changed)
		}
	}
	if strings.Contains(contents("/proc/filesystems"), "autofs") { // the qemu guests have it
		t.Run("with an automounter", checkWithAnAutomounter)
	}
}

func TestRootProbeTriesThePrivateTempWhereARunWouldStoreIt(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	s, r := newSite(t), withPrivateTemp(t)
	r.PrivateTemp = core.ModeAuto
	for options, want := range map[string]bool{"": true, "nr_inodes=2": false} {
		check(t, unix.Mount("none", r.PrivateTempDir, "tmpfs", 0, options))
		probed := must(Backend{}.Probe(s.restricted(r)))
		got := runInside(t, s.restricted(r), s.script("true")).support
		if slices.Contains(probed.Enforced, core.FeaturePrivateTemp) != want || slices.Contains(got.Enforced, core.FeaturePrivateTemp) != want {
			t.Errorf("%q: the probe says %+v, and the run %+v", options, probed, got)
		}
		check(t, unix.Unmount(r.PrivateTempDir, unix.MNT_DETACH))
	}
}

func TestRootAnUnmountReachesTheRun(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	check(t, unix.Mount("", "/", "", unix.MS_REC|unix.MS_SHARED, ""))
	program, home := copyOfSelf(t)
	check(t, errors.Join(os.Mkdir(home+"/root", 0o755), os.Mkdir(home+"/disk", 0o755)))
	for _, id := range []uint32{0, ordinaryID} {
		check(t, unix.Mount("none", home+"/disk", "tmpfs", 0, ""))
		put(t, home+"/disk/f", "")
		cmd := exec.Command(program, Sentinel, "--root", home+"/root", "--namespaces", "require", "--",
			"/bin/sh", "-c", `ls disk; read line; ls disk; echo done`)
		cmd.Dir, cmd.SysProcAttr = home, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
		input := must(cmd.StdinPipe())
		said := converse(t, cmd)
		said.expect("f")
		check(t, errors.Join(unix.Unmount(home+"/disk", 0), input.Close()))
		said.expect("done")
	}
}

func TestRootProtectionCoversEveryMountOfAPath(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	s := newSite(t)
	secret := s.root + "/a b/kept/deep/f"
	put(t, secret, "old")
	for alias, source := range map[string]string{"parent": "a b", "same": "a b/kept", "child": "a b/kept/deep"} {
		check(t, os.Mkdir(s.root+"/"+alias, 0o755))
		check(t, unix.Mount(s.root+"/"+source, s.root+"/"+alias, "", unix.MS_BIND, ""))
		defer unix.Unmount(s.root+"/"+alias, unix.MNT_DETACH) //nolint:errcheck // the namespace ends with the test
	}
	r := withLayer
	r.Protected = []core.Protection{{Path: s.root + "/a b/kept"}}
	for _, path := range []string{"parent/kept/deep/f", "same/deep/f", "child/f"} {
		put(t, secret, "old")
		script := "echo beside >parent/other; printf new >" + path
		if got := runInside(t, s.restricted(r), s.script(script)); contents(secret) != "old" || !exists(s.root+"/a b/other") {
			t.Errorf("%s: %+v", path, got)
		}
		if check(t, s.script(script).Run()); contents(secret) != "new" {
			t.Errorf("control: %s changed nothing", path)
		}
	}
}

func TestAProtectedPathMayNotLeadThroughALinkThatTheCommandCouldReplace(t *testing.T) {
	s := newSite(t)
	put(t, s.root+"/real/f", "")
	check(t, errors.Join(os.Symlink("real", s.root+"/link"), os.Symlink(s.root+"/link", s.outside+"/far"), os.Symlink(s.root, s.outside+"/root")))
	for path, isRefused := range map[string]bool{s.root + "/link": true, s.root + "/link/f": true, s.outside + "/far/f": true, s.outside + "/root/real": false} {
		code, said := failure(exec.Command(self(), Sentinel, "--root", s.root, "--protect", path, "--accept-gap", "protect", "--", "true"))
		if (code == 125) != isRefused || strings.Contains(said, "could replace") != isRefused {
			t.Errorf("%s: got %d: %s", path, code, said)
		}
	}
}

func TestLayerPrivateTempShowsWhatTheHostChangesLater(t *testing.T) {
	needLayer(t)
	for name, before := range map[string]string{
		"looked up": "cat added replaced 2>/dev/null; read line",
		// The overlay cannot forget a name that is in use when the host changes it.
		"held open": "exec 3<replaced; cat replaced; read line; sleep 0.3; exec 3<&-",
	} {
		t.Run(name, func(t *testing.T) {
			s, host := newSite(t), dirIn(t, "/tmp")
			put(t, host+"/replaced", "old\n")
			cmd := s.script(`cd ` + host + `; ` + before + `
				until [ "$(cat replaced added 2>/dev/null)" = newadded ]; do sleep 0.01; done; echo seen`)
			input, output := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
			tree := must(StartTree(s.restricted(withPrivateTemp(t)), cmd, Options{}))
			defer func() { _, _ = tree.End(0); tree.Close(); _ = cmd.Wait() }()
			said := listen(t, output)
			said.expect("old")
			put(t, host+"/next", "new")
			put(t, host+"/added", "added")
			check(t, errors.Join(os.Rename(host+"/next", host+"/replaced"), input.Close()))
			said.expect("seen")
		})
	}
}

// An automounter's mounts arrive just as the command uses them, so the guard has to judge them.
func checkWithAnAutomounter(t *testing.T) {
	s := newSite(t)
	requests, daemonEnd, err := os.Pipe()
	check(t, err)
	defer requests.Close()
	defer daemonEnd.Close()
	automount := t.TempDir()
	check(t, unix.Mount("none", automount, "autofs", 0, fmt.Sprintf("fd=%d,minproto=5,maxproto=5,indirect", daemonEnd.Fd())))
	t.Cleanup(func() { check(t, unix.Unmount(automount, unix.MNT_DETACH)) })

	cmd := s.command(layered, "/bin/sh", "-c", `echo up; read line; chmod 600 "$0/later/f"; cat "$0/later/f"`, s.outside)
	input := must(cmd.StdinPipe())
	said := converse(t, cmd)
	said.expect("up")
	mountTmpfs(t, s.outside+"/later")
	put(t, s.outside+"/later/f", "seen\n")
	check(t, input.Close())
	said.expect("seen")
	if modeOf(s.outside+"/later/f") != 0o644 {
		t.Error("a file on a later mount changed")
	}
}

// The log is the host's file, although the private /tmp shows it under the same name.
func TestLayerPrivateTempWithAnInheritedLog(t *testing.T) {
	needLayer(t)
	s, path := newSite(t), dirIn(t, "/tmp")+"/log"
	put(t, path, "")
	log := must(os.OpenFile(path, os.O_WRONLY, 0))
	defer log.Close()
	cmd := s.script(`echo data >&3; chmod 600 /proc/self/fd/3 2>/dev/null; own=$(mktemp -p /tmp) && chmod 604 "$own" && stat -c %a "$own"`)
	cmd.ExtraFiles = []*os.File{log}
	got := runInside(t, s.restricted(withPrivateTemp(t)), cmd)
	if got.output != "604\n" || !got.support.Guard || contents(path) != "data\n" || modeOf(path) != 0o644 {
		t.Errorf("got %+v, and the log has mode %v", got, modeOf(path))
	}
}

func TestLayerKeepsAGrantOfSharedMemoryIfTheTempIsNotPrivate(t *testing.T) {
	needLayer(t)
	s, r, host := newSite(t), withPrivateTemp(t), dirIn(t, "/dev/shm")
	r.PrivateTemp = core.ModeAuto
	put(t, r.PrivateTempDir+"/tmp", "") // the overlay cannot be made
	got := runInside(t, s.restricted(r, core.Grant{Path: "/dev/shm"}), s.script("echo shared >"+host+"/f"))
	if contents(host+"/f") != "shared\n" || len(got.support.Skipped) != 1 {
		t.Errorf("got %+v", got)
	}
}
