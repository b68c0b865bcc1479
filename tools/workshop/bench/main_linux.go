// Command bench measures what containment costs, as ratios within one run.
// Run it from the top of the repository. It needs git, tar, npm and Debian's
// bubblewrap, and socat and ripgrep for sandbox-runtime.
//
//	go run ./tools/workshop/bench [--only NAME,...] [--chart FILE] [--quick]
package main

import (
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/contain/contain/linux"
	"github.com/spf13/pflag"
)

var suites = []struct {
	name string
	run  func(*lab) []result
}{
	{"launch", (*lab).launches},
	{"dev", (*lab).devLaunch},
	{"release", (*lab).againstRelease},
	{"size", (*lab).footprint},
	{"call", (*lab).guardedCall},
	{"grants", (*lab).manyGrants},
	{"tar", (*lab).untar},
	{"git", (*lab).git},
	{"build", (*lab).goBuild},
	{"checkpoint", (*lab).checkpoints},
	{"project", (*lab).realisticProject},
	{"steps", (*lab).steps},
	{"turn", (*lab).agentTurn},
	{"hardlinks", (*lab).hardLinks},
	{"srt", (*lab).sandboxRuntime},
}

func main() {
	if handled, err := linux.MaybeRunHelper(os.Args); handled {
		log.Fatal(err)
	}
	if len(os.Args) == 2 && os.Args[1] == chmodLoopArg {
		chmodLoop()
		return
	}
	if len(os.Args) == 3 && os.Args[1] == scriptedAgentArg {
		scriptedAgent(must(time.ParseDuration(os.Args[2])))
		return
	}
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	only := pflag.StringSlice("only", names, "the suites to run")
	chart := pflag.String("chart", "", "draw the launch costs into this SVG `file`")
	pflag.BoolVar(&quick, "quick", false, "run one round of each, to see that the benchmark works")
	pflag.Parse()
	for _, name := range *only {
		if !slices.Contains(names, name) {
			log.Fatalf("no suite %q; there are %s", name, strings.Join(names, ", "))
		}
	}

	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	l := newLab()
	defer l.close()
	fmt.Printf("%s\n\n| Measure | Result | Target | Medians |\n|---|---|---|---|\n", machine())
	for _, s := range suites {
		if slices.Contains(*only, s.name) {
			for _, r := range s.run(l) {
				fmt.Println(r)
			}
		}
	}
	if *chart != "" {
		check(os.WriteFile(*chart, drawChart(l.bars), 0o644))
	}
}

// A result is a row of the report.
type result struct {
	measure string
	value   float64
	unit    string
	target  float64 // an upper bound; 0 if there is none
	detail  string
}

func (r result) String() string {
	target := ""
	if r.target != 0 {
		target = fmt.Sprintf("%g%s", r.target, r.unit)
		if r.value > r.target {
			target += ", missed"
		}
	}
	return fmt.Sprintf("| %s | %.2f%s | %s | %s |", r.measure, r.value, r.unit, target, r.detail)
}

// check panics, so that the lab is cleaned up. A failed step voids the figures.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
