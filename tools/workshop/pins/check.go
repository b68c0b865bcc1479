package main

import (
	"errors"
	"fmt"
)

const advice = "commit your work, then run: go run ./tools/workshop/pins"

// check fails unless refresh would leave the pins as they are.
func (w *workspace) check() error {
	var faults []error
	for _, module := range w.modules {
		fresh, err := w.freshPins(module)
		if err != nil {
			return err
		}
		for _, pin := range fresh {
			faults = append(faults, fmt.Errorf("%s/go.mod has a stale pin, and needs %s", w.dirs[module], pin))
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

// freshPins returns the replacement for each stale pin of a module.
func (w *workspace) freshPins(module string) ([]version, error) {
	pins, err := w.pins(module)
	if err != nil {
		return nil, err
	}
	var fresh []version
	for _, pin := range pins {
		current, err := w.current(pin.Path)
		if err != nil {
			return nil, err
		}
		if pin != current {
			fresh = append(fresh, current)
		}
	}
	return fresh, nil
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
		if w.dirs[r.Old.Path] != "" && !pinned[r.Old] {
			edits = append(edits, "-dropreplace="+r.Old.String())
		}
	}
	return edits, nil
}
