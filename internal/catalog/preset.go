package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// ErrUnknownPreset means that a name is not in [Presets].
var ErrUnknownPreset = errors.New("unknown preset")

// A PresetName is a preset as a user asks for it.
type PresetName string

// A Preset is what one everyday tool has to write.
type Preset struct {
	Name     string
	Measured string   // the tool and version that it was tried with; empty if it was not tried
	Programs []string // the commands that need it
	Stores   []Store

	// InstalledAt, if it exists, shows that the tool is installed though it is not on PATH.
	InstalledAt Place

	// Symptoms are patterns for names that the tool tries outside its stores, and
	// that the preset's variables spare it.
	Symptoms []string

	// InDev makes the preset part of the dev profile. There a missing store is
	// created only if one of Programs is installed, or if there are none.
	// Such a preset never opens what is [OffLimits]. Any other, such as gpg, is
	// granted as it stands: whoever names it asks for exactly that.
	InDev bool

	// Find, if set, gives needs that no Place can express, and Summary describes
	// them for the docs.
	Find    func(Site) ([]Need, error)
	Summary string

	IsRepository bool // what it grants is the checkout's own history, and no store
	PrivateTemp  bool // it asks for a private /tmp

	// Protects, if set, says what to keep read-only in the grants where the machine
	// can, and gives the variables with which the tool still works then.
	Protects func(Site) ([]core.Protection, []Variable)

	// Secrets are hidden from the command.
	Secrets []Secret

	// Aftermath, if set, warns of a state that a run has left behind for lack of a grant.
	Aftermath func(site Site, writable func(path string) bool) []string
}

// Installed reports whether one of the preset's programs is on the command's PATH.
func (p Preset) Installed(e environ.Env) bool {
	for _, dir := range e.SearchPath() {
		for _, program := range p.Programs {
			if _, err := os.Stat(dir + "/" + program); err == nil {
				return true
			}
		}
	}
	return len(p.Programs) == 0 || p.InstalledAt != "" && fspath.IsDir(p.InstalledAt.In(e))
}

// HasSymptom reports whether the last name of path is one of p's Symptoms.
func (p Preset) HasSymptom(path string) bool { return matchesAny(p.Symptoms, filepath.Base(path)) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := filepath.Match(pattern, name)
		return matches
	})
}

// A Store is one row of a preset.
type Store struct {
	At        Place
	IfMissing IfMissing
	OnlyFor   string // if set, it is created only if this program is on PATH
	Reason    string
	NotTried  bool // no run with the real tool has used it

	// Irreplaceable finds, in the store at path, what no tool can make again.
	// It is nil for a store that is rebuildable throughout.
	Irreplaceable func(path string) []string
}

// Needs returns the paths that p grants at a site.
func (p Preset) Needs(site Site) (needs []Need, err error) {
	if p.Find != nil {
		needs, err = p.Find(site)
	}
	for i, need := range needs {
		needs[i].Reason = p.fullReason(need.Reason, p.Measured)
	}
	for _, store := range p.Stores {
		measured := p.Measured
		if store.NotTried {
			measured = ""
		}
		need := Need{Path: store.At.In(site.Env), IfMissing: store.IfMissing, Reason: p.fullReason(store.Reason, measured)}
		if store.OnlyFor != "" && fspath.IsMissing(need.Path) && findProgram(site.Env, store.OnlyFor) == "" {
			need.IfMissing = Skip
		}
		if need.Path != "" {
			needs = append(needs, need)
		}
	}
	return needs, err
}

func (p Preset) fullReason(reason, measured string) string {
	return p.Name + ": " + reason + " (" + evidence(measured) + ")"
}

// StorePaths returns where the stores of dev's presets are for a command, resolved.
func StorePaths(e environ.Env) (paths []string) {
	follower := fspath.Follower{}
	for _, preset := range Presets {
		for _, store := range preset.Stores {
			if path := store.At.In(e); preset.InDev && path != "" {
				paths = append(paths, follower.Follow(path).Path)
			}
		}
	}
	return paths
}

// PresetFor returns the preset of a name, or [ErrUnknownPreset].
func PresetFor(name string) (Preset, error) {
	for _, p := range Presets {
		if p.Name == name {
			return p, nil
		}
	}
	return Preset{}, fmt.Errorf("%w %q: choose from %v", ErrUnknownPreset, name, PresetNames())
}

// PresetNames lists the presets, in alphabetical order.
func PresetNames() (names []string) {
	for _, p := range Presets {
		names = append(names, p.Name)
	}
	return names
}
