package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/safetoml"
)

// A List is a key whose values widen a run.
type List string

// The lists that a [Draft] changes.
const (
	ListWritePaths List = "write_paths"
	ListPresets    List = "with"
	ListSockets    List = "sockets"
)

// A Listed is one value in a [List], as the file has it.
type Listed struct {
	Project string // empty in [contain]
	List    List
	Value   string
}

// Table returns the header of the table that holds l.
func (l Listed) Table() string {
	if l.Project == "" {
		return "[contain]"
	}
	return "[projects." + safetoml.Key(l.Project) + "]"
}

// A Draft is a config that is being changed. All of its text that a change does not concern stays as it is.
type Draft struct {
	file File
	text string
}

// NewDraft takes the text of the config at path.
func NewDraft(path, text string) (*Draft, error) {
	d := &Draft{file: File{path: path}}
	return d, d.set(text)
}

// Text returns what to save.
func (d *Draft) Text() string { return d.text }

func (d *Draft) set(text string) error {
	file, err := parse(d.file.path, text)
	if len(text) > MaxBytes {
		err = fmt.Errorf("it would be over the limit of %d KiB", MaxBytes>>10)
	}
	if err != nil {
		return fmt.Errorf("config %q: %w", d.file.path, err)
	}
	d.file, d.text = file, text
	return nil
}

// Entries returns the values that apply to a run in root.
func (d *Draft) Entries(root string) []Listed {
	entries := listedIn("", d.file.global)
	for _, p := range d.file.projects {
		if covers, _ := p.covers(root); covers {
			entries = append(entries, listedIn(p.name, p.options)...)
		}
	}
	return entries
}

func listedIn(project string, o Options) (entries []Listed) {
	for _, entry := range o.source.Write {
		entries = append(entries, Listed{project, ListWritePaths, entry.Path})
	}
	for _, preset := range o.Presets {
		entries = append(entries, Listed{project, ListPresets, string(preset)})
	}
	for _, entry := range o.source.Sockets {
		entries = append(entries, Listed{project, ListSockets, entry.Path})
	}
	return entries
}

// Add adds a value for the checkout at root, which may start with ~/, and its worktrees.
// A project that leaves the worktrees out is not used, or its other settings would spread to them.
func (d *Draft) Add(root string, list List, value string) error {
	home, _ := os.UserHomeDir()
	i := slices.IndexFunc(d.file.projects, func(p project) bool {
		return p.worktrees && fspath.SameFile(fspath.Expand(home, p.root), fspath.Expand(home, root))
	})
	text, name := d.text, d.freeName(strings.ToValidUTF8(filepath.Base(root), ""))
	if i >= 0 {
		name = d.file.projects[i].name
	} else {
		text = safetoml.AppendLines(text, Listed{Project: name}.Table(), "root = "+safetoml.Quote(root), "worktrees = true")
	}
	text, err := safetoml.AddToList(text, []string{"projects", name, string(list)}, value)
	if err != nil {
		return fmt.Errorf("config %q: %w; add %s to %s in %s by hand", d.file.path, err, safetoml.Quote(value), list, Listed{Project: name}.Table())
	}
	return d.set(text)
}

func (d *Draft) freeName(base string) string {
	name := base
	for n := 2; slices.ContainsFunc(d.file.projects, func(p project) bool { return p.name == name }); n++ {
		name = fmt.Sprint(base, "-", n)
	}
	return name
}

// Remove takes a project's value out.
func (d *Draft) Remove(entry Listed) error {
	text, err := safetoml.RemoveFromList(d.text, []string{"projects", entry.Project, string(entry.List)}, func(value string) bool {
		return value == entry.Value || entry.List == ListPresets && strings.EqualFold(value, entry.Value)
	})
	if err != nil {
		return fmt.Errorf("config %q: %w; take %s out of %s by hand", d.file.path, err, safetoml.Quote(entry.Value), entry.Table())
	}
	return d.set(text)
}
