// Command apicheck fails if a name that a released manual showed has gone or
// changed, unless CHANGELOG.md lists the break. It guards Go names, commands,
// flags and JSON fields. Run it on Linux, from the top of the checkout.
//
//	go run ./tools/workshop/apicheck           check
//	go run ./tools/workshop/apicheck -record   at a release: guard what the manual shows now, too
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
)

func main() {
	isRelease := flag.Bool("record", false, "add the names that the manual shows to "+recordPath)
	flag.Parse()
	if err := run(*isRelease); err != nil {
		fmt.Fprintln(os.Stderr, "apicheck:", err)
		os.Exit(1)
	}
}

func run(isRelease bool) error {
	if flag.NArg() > 0 {
		return errors.New("the only argument is -record")
	}
	if _, err := os.Stat(recordPath); err != nil || runtime.GOOS != "linux" {
		return errors.New("run this on Linux, from the top of the checkout")
	}
	present, err := presentNames()
	if err != nil {
		return err
	}
	if isRelease {
		return record(".", present)
	}
	kept, err := check(".", present)
	if err == nil {
		fmt.Printf("apicheck: all %d released names hold\n", len(kept))
	}
	return err
}

// presentNames lists all that the checkout offers, whether the manual shows it or not.
func presentNames() ([]entry, error) {
	entries, err := commandNames()
	if err != nil {
		return nil, err
	}
	packages, err := loadWorkspace()
	if err != nil {
		return nil, err
	}
	for _, pkg := range packages {
		if isPublic(pkg) {
			entries = append(entries, exportedNames(pkg)...)
		}
	}
	fields, err := jsonNames(packages)
	return append(entries, fields...), err
}
