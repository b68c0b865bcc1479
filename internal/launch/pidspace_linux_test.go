package launch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func init() { roles["init"] = actAsInit }

const inPIDSpaceVariable = "CONTAIN_TEST_PID_SPACE"

// inOwnPIDSpace runs a top-level test again in a pid namespace of its own, where a
// stray signal can reach nothing but the test, and whose end ends every process.
// It runs as an ordinary user, and also as root if this process is root.
func inOwnPIDSpace(t *testing.T, test func(*testing.T)) {
	if os.Getenv(inPIDSpaceVariable) != "" {
		test(t)
		return
	}
	needContainment(t)
	users := []string{"self"}
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWPID, Unshareflags: unix.CLONE_NEWNS, Setsid: true}
	if os.Getuid() == 0 {
		users = append(users, "nobody")
	} else {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
	}
	for _, user := range users {
		cmd := role("init", user, "-test.run=^"+t.Name()+"$")
		cmd.Env, cmd.SysProcAttr = append(os.Environ(), inPIDSpaceVariable+"=1"), attr
		out, err := cmd.CombinedOutput()
		noNamespace := cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == cannotMount
		if noNamespace && os.Getenv("CI") != "true" {
			t.Skipf("this machine gives the test no pid namespace: %v %s", err, out)
		}
		if err != nil {
			t.Errorf("as %s: %v\n%s", user, err, out)
		}
	}
}

const cannotMount = 77

// actAsInit is pid 1 of the namespace: it runs the test, and reaps orphans.
func actAsInit(args []string) {
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		fmt.Println(err)
		os.Exit(cannotMount)
	}
	// The test gets a copy of the binary and a home that any user can reach.
	home := must(os.MkdirTemp("/tmp", "contain-test-"))
	must(0, os.WriteFile(home+"/test", must(os.ReadFile("/proc/self/exe")), 0o755))
	test := exec.Command(home+"/test", args[1:]...)
	test.Dir, test.Stdout, test.Stderr = home, os.Stdout, os.Stderr
	must(0, os.Mkdir(home+"/tmp", 0o700))
	test.Env = []string{"PATH=" + os.Getenv("PATH"), "CI=" + os.Getenv("CI"), "HOME=" + home, "TMPDIR=" + home + "/tmp", inPIDSpaceVariable + "=1"}
	test.Env = append(test.Env, "CONTAIN_TEST_FULL="+os.Getenv("CONTAIN_TEST_FULL"))
	if args[0] == "nobody" {
		const nobody = 65534
		must(0, os.Chown(home, nobody, nobody))
		must(0, os.Chown(home+"/tmp", nobody, nobody))
		test.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	runtime.LockOSThread() // ambient capabilities are a thread's
	must(0, unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0))
	must(0, test.Start())
	go reusePIDs()
	for {
		var status unix.WaitStatus
		if pid, _ := unix.Wait4(-1, &status, 0, nil); pid == test.Process.Pid {
			_ = os.RemoveAll(home)
			os.Exit(status.ExitStatus())
		}
	}
}

// reusePIDs keeps winding this namespace's counter back, so that the pid of a
// process that has just ended soon goes to another.
func reusePIDs() {
	for range time.Tick(250 * time.Millisecond) {
		_ = os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte("1"), 0)
	}
}

// labelVariable is in the environment of every process of one run.
const labelVariable = "CONTAIN_TEST_RUN="

// A labelledProcess is a live process that has labelVariable in its environment.
type labelledProcess struct {
	label, commandLine string
	isServer           bool // a supervisor, which ends a moment after the last of its run
}

func labelledProcesses() (found []labelledProcess) {
	for _, dir := range must(filepath.Glob("/proc/[0-9]*")) {
		if p, ok := readLabelled(dir); ok {
			found = append(found, p)
		}
	}
	return found
}

func readLabelled(dir string) (p labelledProcess, ok bool) {
	files, err := os.OpenRoot(dir) // stays with this process if its pid is reused
	if err != nil {
		return p, false
	}
	defer files.Close()
	environment, _ := files.ReadFile("environ")
	_, fromLabel, hasLabel := strings.Cut(string(environment), labelVariable)
	if !hasLabel {
		return p, false
	}
	line, _ := files.ReadFile("cmdline")
	p.label, _, _ = strings.Cut(fromLabel, "\x00")
	p.commandLine = strings.TrimSpace(strings.ReplaceAll(string(line), "\x00", " "))
	p.isServer = strings.HasPrefix(p.commandLine, "supervisor ")
	return p, len(line) > 0
}

// runningWith returns the command lines of a run's processes, without its server's.
func runningWith(label string) (found []string) {
	for _, p := range labelledProcesses() {
		if p.label == label && !p.isServer {
			found = append(found, p.commandLine)
		}
	}
	return found
}

// expectServersToEnd waits until no run has a process left, not even its server.
func expectServersToEnd(t *testing.T) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for left := labelledProcesses(); len(left) > 0; left = labelledProcesses() {
		if time.Now().After(deadline) {
			t.Errorf("still there: %v", left)
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
