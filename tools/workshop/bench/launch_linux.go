package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	nothing           = "/bin/true"
	sandboxRuntimePkg = "@anthropic-ai/sandbox-runtime@0.0.84"
)

func (l *lab) launches() []result {
	root := l.populate(l.dir(l.disk, "small"), 1000, "x")
	large := l.populate(l.dir(l.disk, "large"), 10000, "x")
	helper := l.bin("contain-helper")
	m := race(1000,
		l.launch(bare, root, nothing),
		l.launch(contained(root), root, nothing),
		l.launch(bare, root, l.bin("minimal"), root, nothing),
		l.launch(bare, root, helper, "--root", root, "--", nothing),
		l.launch(bare, root, l.bin("contain"), "run", "--", nothing),
		l.launch(bare, root, "bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", root, root, nothing),
		l.launch(bare, large, l.bin("contain"), "run", "--", nothing),
		l.launch(bare, root, helper, "--root", root, "--accept-gap=metadata", "--accept-gap=truncate", "--", nothing),
		l.launch(unguarded(root), root, nothing),
	)
	for i, name := range []string{"bare", "linux.Start", "minimal Go program", "contain-helper", "contain run", "bubblewrap"} {
		l.bars = append(l.bars, bar{name, float64(m[i]) / float64(m[0]), i == 1 || i == 3 || i == 4})
	}
	return []result{
		ratio("`linux.Start`, to bare `exec.Cmd`", m[1], m[0], 1.25),
		ratio(withoutGuard, m[8], m[0], 0),
		ratio("`contain-helper`, to the minimal Go program", m[3], m[2], 1.15),
		ratio(withoutGuard, m[7], m[2], 0),
		ratio("`contain run`, to bubblewrap", m[4], m[5], 0.8),
		ratio("`contain run` in 10,000 files, to 1,000", m[6], m[4], 0),
	}
}

func (l *lab) sandboxRuntime() []result {
	home, root := l.dir(l.disk, "srt"), l.dir(l.disk, "empty")
	install := l.command(home, "npm", "install", "--prefix", home, "--ignore-scripts", "--loglevel=error", "--no-update-notifier", sandboxRuntimePkg)
	install.Env = os.Environ()
	check(install.Run())
	type lists map[string][]string
	settings := filepath.Join(home, "settings.json")
	check(os.WriteFile(settings, must(json.Marshal(map[string]lists{
		"network":    {"allowedDomains": {}, "deniedDomains": {}},
		"filesystem": {"denyRead": {}, "allowWrite": {root}, "denyWrite": {}},
	})), 0o644))
	m := race(21,
		l.launch(bare, root, nothing),
		l.launch(bare, root, l.bin("contain"), "run", "--", nothing),
		l.launch(bare, root, filepath.Join(home, "node_modules/.bin/srt"), "--settings", settings, nothing),
	)
	l.bars = append(l.bars, bar{"sandbox-runtime", float64(m[2]) / float64(m[0]), false})
	return []result{ratio("sandbox-runtime, to `contain run`", m[2], m[1], 0)}
}

func (l *lab) footprint() []result {
	const megabyte = 1e6
	helper, root := l.bin("contain-helper"), l.dir(l.disk, "empty")
	// Measure after enough guarded calls for the heap to have reached its size.
	cmd := l.command(root, helper, "--root", root, "--", "/bin/sh", "-c", `"$0" "$1" >/dev/null; echo $PPID; read line; exit 0`,
		must(os.Executable()), chmodLoopArg)
	stdin, stdout := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	keeper := must(strconv.Atoi(strings.TrimSpace(must(bufio.NewReader(stdout).ReadString('\n')))))
	resident := memory(cmd.Process.Pid, "Rss") + memory(keeper, "Private_Dirty")
	check(stdin.Close())
	check(cmd.Wait())
	return []result{
		{"Helper on disk", float64(must(os.Stat(helper)).Size()) / megabyte, " MB", 2.5, ""},
		{"Helper resident, with its keeper", resident / megabyte, " MB", 8, ""},
	}
}

func memory(pid int, field string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid)))), "\n"+field+":")
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) * 1024
}
