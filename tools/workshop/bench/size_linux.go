package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func (l *lab) footprint() []result {
	const megabyte = 1e6
	helper, root := l.bin("contain-helper"), l.dir(l.disk, "empty")
	// Measure after enough guarded calls for the heap to have reached its size.
	cmd := l.command(root, helper, "--root", root, "--", "/bin/sh", "-c", `"$0" "$1" >/dev/null; echo $PPID; read line; exit 0`,
		must(os.Executable()), chmodLoopArg)
	stdin, stdout := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	supervisor := must(strconv.Atoi(strings.TrimSpace(must(bufio.NewReader(stdout).ReadString('\n')))))
	resident := memory(cmd.Process.Pid, "Rss") + memory(supervisor, "Private_Dirty")
	check(stdin.Close())
	check(cmd.Wait())
	return []result{
		{measure: "Helper on disk", value: float64(must(os.Stat(helper)).Size()) / megabyte, unit: " MB", target: 2.5},
		{measure: "Helper resident, with its supervisor", value: resident / megabyte, unit: " MB", target: 8},
	}
}

func memory(pid int, field string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid)))), "\n"+field+":")
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) * 1024
}
