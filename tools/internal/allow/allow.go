// Package allow records in the user's config what one project and its worktrees may change.
package allow

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/gitdir"
	"github.com/contain/contain/internal/launch"
	"github.com/contain/contain/internal/plan"
	"github.com/contain/contain/internal/term"
	"github.com/contain/contain/tools/internal/userfile"
)

// A Project is one checkout's part of the config, with the changes that are not saved yet.
type Project struct {
	env      environ.Env
	root     string // the checkout in which the user stands
	main     string // the one that its worktrees share
	file     userfile.File
	draft    *config.Draft
	toCreate []string
}

// Open reads the config at path, which need not exist.
func Open(path, root string, e environ.Env) (*Project, error) {
	if path == "" {
		return nil, errors.New("there is no place for a config; set HOME, and leave XDG_CONFIG_HOME unset or absolute")
	}
	p := &Project{env: e, root: fspath.Resolve(root)}
	if _, err := core.NewPolicy(p.root); err != nil {
		return nil, fmt.Errorf("%s is not a project (%w); cd into the one that this is for", term.Quote(root), err)
	}
	p.main = p.root
	if layout, _ := gitdir.Find(p.root); layout.Kind == gitdir.Worktree {
		p.main = strings.TrimSuffix(layout.Common, string(filepath.Separator)+".git")
	}
	var err error
	if p.file, err = userfile.Read(path); err == nil {
		p.draft, err = config.NewDraft(path, p.file.Text)
	}
	return p, err
}

func (p *Project) String() string { return p.short(p.main) + " and its worktrees" }

func (p *Project) short(path string) string { return fspath.Shorten(fspath.Resolve(p.env.Home), path) }

// List writes what the config allows here.
func (p *Project) List(w io.Writer) error {
	text := ""
	for _, entry := range p.draft.Entries(p.root) {
		kind := map[config.List]string{config.ListWritePaths: "path", config.ListPresets: "preset", config.ListSockets: "socket"}[entry.List]
		text += fmt.Sprintf("%-7s %s  (%s)\n", kind, term.Escape(entry.Value), term.Escape(entry.Table()))
	}
	if text == "" {
		text = "The config allows nothing more in " + term.Escape(p.short(p.root)) + ". contain policy --profile dev shows all that is writable.\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

// Add adds the items that are not allowed yet, and returns a line for each thing that this opens.
func (p *Project) Add(items []Item) (exposed []string, err error) {
	for _, item := range items {
		if !utf8.ValidString(item.value + p.main) {
			return nil, fmt.Errorf("a config cannot hold a name that is not UTF-8; give %s as a flag of contain dev", item)
		}
		if slices.ContainsFunc(p.draft.Entries(p.root), p.matches(item)) || item.list == config.ListWritePaths && fspath.Within(p.root, item.value) {
			continue
		}
		lines, err := p.expose(item)
		if err != nil {
			return nil, err
		}
		if err := p.draft.Add(p.short(p.main), item.list, p.short(item.value)); err != nil {
			return nil, err
		}
		exposed = append(exposed, lines...)
	}
	if len(exposed) > 0 {
		err = p.checkWritable()
	}
	return exposed, err
}

// CheckRestrictions refuses a path that a run with these options hides or protects, since no grant opens it.
func CheckRestrictions(items []Item, o config.Options) error {
	planned, _ := launch.Plan(&exec.Cmd{}, o) // the item may be what the run lacks
	r := planned.Policy.Restrictions()
	for _, item := range items {
		for _, closed := range slices.Concat(r.Hidden, r.Protected) {
			if item.list == config.ListWritePaths && !closed.Optional && fspath.Within(closed.Path, item.value) {
				return fmt.Errorf("%s is hidden or protected (%s), which a grant does not lift; take that out of the config", item, closed.Reason)
			}
		}
	}
	return nil
}

func (p *Project) matches(item Item) func(config.Listed) bool {
	return func(entry config.Listed) bool { return entry.List == item.list && item.is(entry.Value, p.env) }
}

// planWith plans a dev run that has nothing but the item, so that a mistake in it cannot stop later runs.
func (p *Project) planWith(item Item) (plan.Plan, error) {
	o := config.Options{ContainmentRoot: p.root, Profile: config.ProfileDev}
	switch item.list {
	case config.ListPresets:
		o.Presets = []catalog.PresetName{catalog.PresetName(item.value)}
	case config.ListWritePaths:
		o.Binding.WritePaths = []string{item.value} // a binding's path may be missing
	}
	planned, err := launch.Plan(&exec.Cmd{}, o)
	if err != nil {
		return planned, err
	}
	if _, err := planned.Probe(); item.list == config.ListPresets && err != nil && !errors.As(err, new(*core.GapError)) {
		return planned, fmt.Errorf("with %s, runs would be refused: %w", item, err)
	}
	route := fspath.Follow(p.file.Path)
	isOpened := func(path string) bool { return item.list == config.ListWritePaths && fspath.Within(item.value, path) }
	if isOpened(route.Path) || slices.ContainsFunc(route.Links, isOpened) {
		return planned, fmt.Errorf("%s holds contain's config, with which a run could allow itself anything; name something narrower", item)
	}
	return planned, nil
}

// Remove takes the items out of the tables of this project.
func (p *Project) Remove(items []Item) error {
	for _, item := range items {
		entries := slices.DeleteFunc(p.draft.Entries(p.root), func(entry config.Listed) bool {
			// A socket whose server has stopped looks like any other path.
			return !p.matches(item)(entry) && !p.matches(Item{list: config.ListSockets, value: item.value})(entry)
		})
		if len(entries) == 0 {
			return fmt.Errorf("the config does not allow %s here; contain allow lists what it does", item)
		}
		for _, entry := range slices.Compact(entries) {
			if entry.Project == "" {
				return fmt.Errorf("%s is allowed for every project; take it out of [contain] in %q", item, p.file.Path)
			}
			if err := p.draft.Remove(entry); err != nil {
				return err
			}
		}
	}
	return p.checkWritable()
}

func (p *Project) checkWritable() error {
	if err := p.file.CheckWritable(); err != nil {
		return fmt.Errorf("the config %w, so nothing was changed; make it writable, or change it where it comes from", err)
	}
	return nil
}

// Save creates the directories that are missing, and writes the config.
func (p *Project) Save() error {
	for _, dir := range p.toCreate {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return p.file.Replace(p.draft.Text())
}
