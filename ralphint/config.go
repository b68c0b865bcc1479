package ralphint

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/BurntSushi/toml"
	"github.com/contain/contain/core"
	"github.com/contain/contain/ralphint/internal/draft"
)

// MaxConfigBytes is the size of the largest config file that is read.
const MaxConfigBytes = 256 << 10

// A Config holds an operator's projects and providers. The zero value has none.
type Config struct {
	path      string
	projects  []project // by name
	providers map[string]Binding
	warnings  []string
}

type project struct {
	name, root string
	off        bool
	writePaths []string
	presets    []Preset
	gaps       []core.Gap
}

// LoadConfig reads the TOML file at path. An empty path means contain/config.toml
// in [os.UserConfigDir], which need not exist.
func LoadConfig(path string) (Config, error) {
	optional := path == ""
	if optional {
		dir, err := os.UserConfigDir()
		if err != nil && os.Getenv("XDG_CONFIG_HOME") != "" {
			return Config{warnings: []string{"no config was read: " + err.Error()}}, nil
		} else if err != nil {
			return Config{}, nil
		}
		path = filepath.Join(dir, "contain", "config.toml")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return Config{}, err
	}
	c := Config{path: path}
	text, err := readConfig(path)
	if optional && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) {
		return c, nil
	}
	if err == nil {
		err = c.parse(text)
	}
	if err != nil {
		return Config{}, fmt.Errorf("config %q: %w", path, err)
	}
	return c, nil
}

func readConfig(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxConfigBytes+1))
	if len(data) > MaxConfigBytes {
		return "", fmt.Errorf("it is over the limit of %d KiB", MaxConfigBytes>>10)
	}
	return string(data), errors.Unwrap(err)
}

// Path returns the file that was read, or the default one if it does not exist.
func (c Config) Path() string { return c.path }

// Warnings returns a line for each setting in the file that was ignored.
func (c Config) Warnings() []string { return slices.Clone(c.warnings) }

// A Selection picks the parts of a [Config] that apply to one run.
type Selection struct {
	Root     string // the checkout, as an absolute path
	Project  string // must be in the config; empty picks each project whose root is Root
	Provider string // must be in the config or built in; empty picks by Command
	Command  string // its base name is the provider's, whether known or not
}

// Options returns the options for a run. ContainmentRoot is empty if, and only
// if, a selected project sets contain_provider_writes to false.
func (c Config) Options(s Selection) (Options, error) {
	if !filepath.IsAbs(s.Root) {
		return Options{}, fmt.Errorf("%w: %q; give the checkout's full path", core.ErrRootNotAbsolute, s.Root)
	}
	o := Options{ContainmentRoot: s.Root, configPath: c.path}
	var err error
	if o.Binding, err = c.binding(s); err != nil {
		return Options{}, err
	}
	for _, b := range c.providers {
		o.providerPaths = append(o.providerPaths, b.WritePaths...)
	}
	if b, configured := c.providers[o.Binding.Name]; configured {
		o.sources = []source{
			{toml.Key{"providers", o.Binding.Name, "write_paths"}, Options{Binding: Binding{WritePaths: b.WritePaths}}},
			{toml.Key{"providers", o.Binding.Name, "create_paths"}, Options{Binding: Binding{CreatePaths: b.CreatePaths}}},
		}
	}
	var e environ
	e.home, _ = os.UserHomeDir()
	var names []string
	found := false
	for _, p := range c.projects {
		names = append(names, p.name)
		if s.Project != "" && s.Project != p.name || s.Project == "" && !isRoot(e.expand(p.root), s.Root) {
			continue
		}
		found = true
		if o.ContainmentRoot != "" {
			o.Scope.ProjectID = p.name
		}
		if p.off {
			o.ContainmentRoot = ""
		}
		var grants []core.Grant
		for _, path := range p.writePaths {
			grants = append(grants, core.Grant{Path: e.expand(path), Origin: core.OriginConfig, Reason: "declared for project " + p.name})
		}
		o.sources = append(o.sources,
			source{toml.Key{"projects", p.name, "write_paths"}, Options{configGrants: grants}},
			source{toml.Key{"projects", p.name, "with"}, Options{Presets: p.presets}},
			source{toml.Key{"projects", p.name, "accept_gaps"}, Options{AcceptGaps: p.gaps}})
		o.configGrants = append(o.configGrants, grants...)
		o.Presets = append(o.Presets, p.presets...)
		o.AcceptGaps = append(o.AcceptGaps, p.gaps...)
	}
	if s.Project != "" && !found {
		return Options{}, fmt.Errorf("no project %q in the config %q; it has %q", s.Project, c.path, names)
	}
	return o, nil
}

// isRoot reports whether a project's root is the run's. A symlink in the checkout
// does not count, or a provider could borrow the settings of a nested project.
func isRoot(projectRoot, root string) bool {
	if !filepath.IsAbs(projectRoot) {
		return false
	}
	a, _ := os.Stat(projectRoot)
	b, _ := os.Stat(root)
	return os.SameFile(a, b) && draft.Follow(projectRoot).LinkIn(root) == ""
}

func (c Config) binding(s Selection) (Binding, error) {
	_, base := filepath.Split(s.Command)
	name := cmp.Or(s.Provider, base)
	b, configured := c.providers[name]
	if s.Provider != "" && !configured && builtinFor(name).paths == nil {
		known := slices.Collect(maps.Keys(c.providers))
		for _, b := range builtins {
			known = append(known, b.name)
		}
		slices.Sort(known)
		return Binding{}, fmt.Errorf("unknown provider %q; add it to the config, or choose from %q", name, slices.Compact(known))
	}
	b.Name, b.WritePaths, b.CreatePaths = name, slices.Clone(b.WritePaths), slices.Clone(b.CreatePaths)
	return b, nil
}
