// Kernels boots Debian's cloud kernels under qemu and runs the conformance
// suite and the linux module's tests in each. Run it from the checkout, on Debian 12.
//
//	go run ./tools/workshop/kernels [-v] [-fetch] [GUEST...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

func main() {
	verbose := flag.Bool("v", false, "print each guest's console")
	fetchOnly := flag.Bool("fetch", false, "download the kernels, and boot none")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: kernels [-v] [-fetch] [GUEST...]\nguests: %s\n", guestNames())
		flag.PrintDefaults()
	}
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, flag.Args(), *verbose, *fetchOnly)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "kernels:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string, verbose, fetchOnly bool) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	downloads, err := download(ctx, filepath.Join(cache, "contain-ci", "kernels"), chosen)
	if err != nil || fetchOnly {
		return err
	}
	work, err := os.MkdirTemp("", "kernels")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)

	// One guest is prepared at a time, while the earlier ones already run.
	r := rig{work: work, ready: map[string]bool{}}
	errs := make([]error, len(chosen))
	slots := make(chan struct{}, runtime.NumCPU())
	var running sync.WaitGroup
	for i, g := range chosen {
		var vm machine
		if vm, errs[i] = r.prepare(ctx, g, downloads[i]); errs[i] != nil {
			break
		}
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			errs[i] = test(ctx, vm, verbose)
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

func test(ctx context.Context, vm machine, verbose bool) error {
	began := time.Now()
	console, bootErr := vm.boot(ctx)
	summary, err := judge(vm.passes, console)
	if err = errors.Join(bootErr, err); err != nil && !verbose {
		console = withoutPasses(console)
	} else if !verbose {
		console = ""
	}
	fmt.Printf("%s%s (%s), %s\n%s", console, vm.name, filepath.Base(vm.kernel), time.Since(began).Round(time.Second), summary)
	if err != nil {
		return fmt.Errorf("%s: %w", vm.name, err)
	}
	return nil
}

func choose(names []string) ([]guest, error) {
	if len(names) == 0 {
		return guests, nil
	}
	var chosen []guest
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		i := slices.IndexFunc(guests, func(g guest) bool { return g.name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown guest %q; choose from %s", name, guestNames())
		}
		chosen = append(chosen, guests[i])
	}
	return chosen, nil
}

func guestNames() string {
	var names []string
	for _, g := range guests {
		names = append(names, g.name)
	}
	return strings.Join(names, ", ")
}
