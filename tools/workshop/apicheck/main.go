// Command apicheck compares what users can rely on with the record in
// docs/api.txt: the exported Go API, subcommands, flags, exit codes and JSON
// fields. Run it on Linux, from the top of the checkout.
//
//	go run ./tools/workshop/apicheck           fail on any difference
//	go run ./tools/workshop/apicheck -update   record additions; fail on anything else
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
)

const recordPath = "docs/api.txt"

func main() {
	update := flag.Bool("update", false, "add what is new to "+recordPath)
	flag.Parse()
	if err := run(*update); err != nil {
		fmt.Fprintln(os.Stderr, "apicheck:", err)
		os.Exit(1)
	}
}

func run(update bool) error {
	if flag.NArg() > 0 {
		return errors.New("the only argument is -update")
	}
	if _, err := os.Stat(recordPath); err != nil || runtime.GOOS != "linux" {
		return errors.New("run this on Linux, from the directory that holds " + recordPath)
	}
	commands, err := commandLines()
	if err != nil {
		return err
	}
	bySystem := map[string][]string{}
	for _, goos := range []string{"linux", "darwin", "windows"} {
		packages, err := loadWorkspace(goos)
		if err != nil {
			return err
		}
		lines, err := jsonLines(packages)
		if err != nil {
			return err
		}
		for _, pkg := range packages {
			if isPublic(pkg) {
				lines = append(lines, exportedLines(pkg)...)
			}
		}
		bySystem[goos] = lines
	}
	return compare(recordPath, append(commands, mergeSystems(bySystem)...), update)
}
