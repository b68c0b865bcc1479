// Command bench measures what containment costs, as ratios within one run.
// Run it from the top of the repository. It needs git, tar, npm and Debian's
// bubblewrap, and socat and ripgrep for sandbox-runtime.
//
//	go run ./tools/workshop/bench [--only NAME,...] [--chart FILE]
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

var suites = []struct {
	name string
	run  func(*lab) []result
}{
	{"launch", (*lab).launches},
	{"size", (*lab).footprint},
	{"call", (*lab).guardedCall},
	{"tar", (*lab).untar},
	{"git", (*lab).git},
	{"build", (*lab).goBuild},
	{"srt", (*lab).sandboxRuntime},
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == chmodLoopArg {
		chmodLoop()
		return
	}
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	only := pflag.StringSlice("only", names, "the suites to run")
	chart := pflag.String("chart", "", "draw the launch costs into this SVG `file`")
	pflag.Parse()
	for _, name := range *only {
		if !slices.Contains(names, name) {
			log.Fatalf("no suite %q; there are %s", name, strings.Join(names, ", "))
		}
	}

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
		if target = fmt.Sprintf("%g%s", r.target, r.unit); r.value > r.target {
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
