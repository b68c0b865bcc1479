package main

import (
	"errors"
	"fmt"
	"slices"
)

const advice = "commit your work, then run: go run ./tools/workshop/pins"

// check fails unless refresh would leave the pins as they are.
func (w *workspace) check() error {
	var faults []error
	for _, module := range w.modules {
		wanted, err := w.wanted(module)
		if err != nil {
			return err
		}
		for _, requirement := range wanted {
			faults = append(faults, fmt.Errorf("%s/go.mod is stale, and needs %s", w.dirs[module], requirement))
		}
		if len(faults) == 0 { // a stale pin may name a commit that is gone
			_, err = w.run(w.dirs[module], "go", "mod", "tidy", "-diff")
			if err != nil {
				faults = append(faults, err)
			}
		}
	}
	edits, err := w.workEdits()
	if err != nil {
		return err
	}
	for _, edit := range edits {
		faults = append(faults, fmt.Errorf("go.work needs %s", edit))
	}
	if len(faults) > 0 {
		return fmt.Errorf("%w\n%s", errors.Join(faults...), advice)
	}
	return nil
}

// wanted returns each requirement that a module's go.mod lacks, or has at a stale pin.
func (w *workspace) wanted(module string) ([]version, error) {
	needs, err := w.needs(module)
	if err != nil {
		return nil, err
	}
	mod, err := w.read(w.dirs[module], "mod")
	if err != nil {
		return nil, err
	}
	var wanted []version
	for _, need := range needs {
		required := slices.ContainsFunc(mod.Require, func(v version) bool { return v.Path == need })
		switch {
		case w.isSibling(need) && w.isReleased(module):
			current, err := w.current(need)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(mod.Require, current) {
				wanted = append(wanted, current)
			}
		case w.isSibling(need) && !required:
			wanted = append(wanted, version{Path: need, Version: "v0.0.0"})
		case !required:
			// Left alone, go mod tidy would take the latest, which nobody has tested.
			wanted = append(wanted, version{Path: need, Version: w.outside[need]})
		}
	}
	return wanted, nil
}

// workEdits returns the flags of "go work edit" that leave go.work replacing
// exactly the pinned versions. Without those a fresh clone would try to fetch them.
func (w *workspace) workEdits() ([]string, error) {
	work, err := w.read(".", "work")
	if err != nil {
		return nil, err
	}
	replaced, pinned := map[version]bool{}, map[version]bool{}
	for _, r := range work.Replace {
		replaced[r.Old] = true
	}
	var edits []string
	for _, module := range w.modules {
		pins, err := w.pins(module)
		if err != nil {
			return nil, err
		}
		for _, pin := range pins {
			if !replaced[pin] && !pinned[pin] {
				edits = append(edits, fmt.Sprintf("-replace=%s=./%s", pin, w.dirs[pin.Path]))
			}
			pinned[pin] = true
		}
	}
	for _, r := range work.Replace {
		if w.isSibling(r.Old.Path) && !pinned[r.Old] {
			edits = append(edits, "-dropreplace="+r.Old.String())
		}
	}
	return edits, nil
}
