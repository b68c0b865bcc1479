package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A shell is a run that stays open, and does what it is sent.
type shell struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
}

func (c *checkpointed) openShell() shell {
	s := shell{cmd: c.run("on", "sh", "-e")}
	s.input, s.output = must(s.cmd.StdinPipe()), bufio.NewReader(must(s.cmd.StdoutPipe()))
	check(s.cmd.Start())
	s.do("contain save") // the first looks at everything
	return s
}

func (s shell) do(script string) time.Duration {
	began := time.Now()
	must(fmt.Fprintln(s.input, script+"; echo"))
	must(s.output.ReadString('\n'))
	return time.Since(began)
}

func (s shell) close() {
	check(s.input.Close())
	check(s.cmd.Wait())
}

// busy returns the processor time that contain's own threads have had.
func (s shell) busy() (total time.Duration) {
	for _, file := range must(filepath.Glob(fmt.Sprint("/proc/", s.cmd.Process.Pid, "/task/*/schedstat"))) {
		total += time.Duration(must(strconv.ParseInt(strings.Fields(string(must(os.ReadFile(file))))[0], 10, 64)))
	}
	return total
}

func milliseconds(measure string, d time.Duration, target float64) result {
	return result{measure: measure, value: d.Seconds() * 1000, unit: " ms", target: target}
}

func (c *checkpointed) oneFileStep() result {
	s := c.openShell()
	defer s.close()
	took := race(41, func() time.Duration { return s.do("echo more >>d0/f0; contain save") })
	return milliseconds("`contain save` of one changed file among them", took[0], 50)
}

func (l *lab) steps() []result {
	c := l.newCheckpointed(scaled(1000))
	defer c.remove()
	s := c.openShell()
	s.do(fmt.Sprintf("for i in $(seq %d); do echo $i >>d0/f0; contain save -m $i; done", scaled(1000)))
	time.Sleep(2 * time.Second) // the watcher's own save follows the last change
	before := s.busy()
	time.Sleep(time.Duration(scaled(10_000)) * time.Millisecond)
	idle := s.busy() - before
	s.close()
	listing := race(5, func() time.Duration { return bare.time(c.contain("changes", "--steps")) })
	return []result{
		milliseconds("Processor time of a run that is idle for ten seconds", idle, 0),
		milliseconds("Listing 1,000 steps", listing[0], 1000),
		c.withSteps("`go build` with a cold cache", c.goProject()),
		c.withSteps("`npm ci` of 10,000 files", c.npmProject()),
	}
}

// withSteps compares a script in a run with a checkpoint and in one with none.
func (c *checkpointed) withSteps(what, script string) result {
	under := func(checkpoint string) trial {
		return func() time.Duration {
			defer os.RemoveAll(c.root + "/node_modules")
			defer os.RemoveAll(c.root + "/main")
			return bare.time(c.run(checkpoint, "sh", "-ec", script))
		}
	}
	under("on")()
	times := race(7, under("on"), under("off"))
	return ratio(what+" with a checkpoint and steps, to without", times[0], times[1], 1.03)
}

func (c *checkpointed) goProject() (script string) {
	check(os.WriteFile(c.root+"/main.go", []byte("package main\n\nimport \"fmt\"\n\nfunc main() { fmt.Println() }\n"), 0o644))
	return `export GOCACHE=$TMPDIR/cache; go build -o main main.go; rm -r "$GOCACHE"`
}

// npmProject depends on packages that lie beside it, so it needs no network.
func (c *checkpointed) npmProject() (script string) {
	var archives []string
	for i := range scaled(100) {
		dir := c.populate(c.dir(c.top, "source", "package"), 100, fmt.Sprint("code", i))
		check(os.WriteFile(dir+"/package.json", fmt.Appendf(nil, `{"name":"p%d","version":"1.0.0"}`, i), 0o644))
		archives = append(archives, fmt.Sprint(c.top, "/p", i, ".tgz"))
		check(c.command(c.top+"/source", "tar", "czf", archives[i], "package").Run())
	}
	check(os.WriteFile(c.root+"/package.json", []byte("{}\n"), 0o644))
	flags := []string{"--offline", "--no-audit", "--no-fund", "--silent"}
	check(c.run("off", slices.Concat([]string{"npm", "install"}, flags, archives)...).Run())
	check(os.RemoveAll(c.root + "/node_modules"))
	return "npm ci " + strings.Join(flags, " ")
}
