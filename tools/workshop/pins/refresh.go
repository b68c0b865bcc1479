package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// refresh brings every pin up to date. New pins change a module, and a commit
// cannot name itself, so it takes one commit for each layer of the module graph.
func (w *workspace) refresh(log io.Writer) error {
	if err := w.checkCommitted(); err != nil {
		return err
	}
	// A cycle is found here, before anything changes.
	var layers [][]string
	for rest := w.modules; len(rest) > 0; {
		layer, higher, err := w.lowestLayer(rest)
		if err != nil {
			return err
		}
		layers, rest = append(layers, layer), higher
	}
	for _, layer := range layers {
		if err := w.refreshLayer(layer, log); err != nil {
			return fmt.Errorf("%w\nundo the unfinished step with: git stash -u", err)
		}
	}
	return w.check()
}

func (w *workspace) checkCommitted() error {
	// go run may have added to go.work.sum on the way here.
	dirty, err := w.run(".", "git", "status", "--porcelain", "--", ":!go.work.sum")
	if err == nil && dirty != "" {
		return fmt.Errorf("only a commit can be pinned or tagged; %s\n%s", advice, dirty)
	}
	return err
}

// lowestLayer splits off the modules that need none of the others.
func (w *workspace) lowestLayer(modules []string) (layer, rest []string, err error) {
	for _, module := range modules {
		needs, err := w.needs(module)
		if err != nil {
			return nil, nil, err
		}
		waits := slices.ContainsFunc(needs, func(need string) bool { return slices.Contains(modules, need) })
		// The unreleased module reads every sibling's go.mod, so it goes last.
		if waits || !w.isReleased(module) && len(modules) > 1 {
			rest = append(rest, module)
		} else {
			layer = append(layer, module)
		}
	}
	if len(layer) == 0 {
		return nil, nil, fmt.Errorf("the requirements of these modules form a cycle: %s", strings.Join(rest, ", "))
	}
	return layer, rest, nil
}

func (w *workspace) refreshLayer(layer []string, log io.Writer) error {
	var dirs []string
	for _, module := range layer {
		dirs = append(dirs, w.dirs[module])
		wanted, err := w.wanted(module)
		if err != nil {
			return err
		}
		edit := []string{"go", "mod", "edit", "-fmt"}
		for _, requirement := range wanted {
			edit = append(edit, "-require="+requirement.String())
		}
		if err := w.runAll(w.dirs[module], edit, []string{"go", "mod", "tidy"}); err != nil {
			return err
		}
	}
	if err := w.refreshWork(); err != nil {
		return err
	}
	changed, err := w.run(".", "git", "status", "--porcelain")
	if err != nil || changed == "" {
		return err
	}
	subject := "Refresh the pins of " + strings.Join(dirs, ", ")
	fmt.Fprintln(log, subject)
	return w.runAll(".", []string{"git", "add", "--all"},
		[]string{"git", "commit", "-m", subject, "-m", "go install and go get build the commits that these name."})
}

// refreshWork updates go.work, and go.work.sum too, so that no later go command has to.
func (w *workspace) refreshWork() error {
	edits, err := w.workEdits()
	if err != nil {
		return err
	}
	if _, err := w.run(".", slices.Concat([]string{"go", "work", "edit", "-fmt"}, edits, []string{"go.work"})...); err != nil {
		return err
	}
	list := w.command(".", "go", "list", "-m", "all")
	list.Env = append(list.Env, "GOWORK=auto")
	_, err = output(list)
	return err
}

func (w *workspace) runAll(dir string, commands ...[]string) error {
	for _, argv := range commands {
		if _, err := w.run(dir, argv...); err != nil {
			return err
		}
	}
	return nil
}
