//go:build linux || darwin

package ralphint

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/contain/contain/core"
)

func TestBindingsAndPresetsFollowTheCommandsEnvironment(t *testing.T) {
	w := newWorld(t)
	w.write(w.out+"/goenv", "GOPATH="+w.out+"/one:"+w.out+"/two\n")
	for _, c := range []struct {
		provider  string
		preset    Preset
		env, want string
	}{
		{"agy", "", "", "~/.gemini/antigravity-cli"},
		{"claude", "", "", "~/.claude"},
		{"claude", "", "CLAUDE_CONFIG_DIR=$O/c", "$O/c"},
		{"codex", "", "", "~/.codex"},
		{"codex", "", "HOME=$O", "$O/.codex"},
		{"codex", "", "CODEX_HOME=state", "$R/state"},
		{"copilot", "", "COPILOT_HOME=$O/c", "$O/c ~/.cache/copilot"},
		{"gemini", "", "GEMINI_CLI_HOME=$O", "$O/.gemini"},
		{"opencode", "", "XDG_DATA_HOME=$O", "$O/opencode ~/.local/state/opencode +~/.config/opencode +~/.cache/opencode/bin"},
		{"new", "", "", ""},
		{"", PresetGit, "", ""},
		{"", PresetGo, "", "~/go/pkg/mod ~/go/pkg/sumdb"},
		{"", PresetGo, "GOMODCACHE=$O/m", "$O/m ~/go/pkg/sumdb"},
		{"", PresetGo, "GOENV=$O/goenv", "$O/one/pkg/mod $O/one/pkg/sumdb"},
		{"", PresetNpm, "NPM_CONFIG_CACHE=$O/n", "$O/n"},
		{"", PresetCargo, "CARGO_HOME=$O", "$O/registry $O/git $O/.package-cache $O/.package-cache-mutate"},
	} {
		o := Options{ContainmentRoot: w.root, Binding: Binding{Name: c.provider}}
		if c.preset != "" {
			o.Presets = []Preset{c.preset}
		}
		if got := w.summary(w.sh("", c.env), o); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	w.wantEmpty(w.home)
	w.wantEmpty(w.root)
}

func TestConfigReplacesBuiltInPaths(t *testing.T) {
	w := newWorld(t)
	for body, want := range map[string]string{
		"supports_containment = true": "~/.codex",
		"create_paths = ['~/x']":      "~/.codex +~/x",
		"write_paths = ['~/x']":       "~/x",
		"write_paths = []":            "",
	} {
		if got := w.summary(w.sh(""), w.options("[providers.codex]\n"+body, Selection{Root: w.root, Command: "codex"})); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestAnInvalidPolicyCreatesNothing(t *testing.T) {
	w := newWorld(t)
	w.must(os.Symlink(w.out, w.root+"/link"))
	w.must(os.Symlink(w.out+"/absent", w.root+"/dangling"))
	w.must(os.Symlink("loop", w.root+"/loop"))
	w.write(w.root+"/file", "")
	many := make([]string, core.MaxGrants)
	for i := range many {
		many[i] = "~/" + strconv.Itoa(i)
	}
	for name, c := range map[string]struct {
		write, create []string
		env           string
		want          error
	}{
		"home":               {[]string{"~"}, nil, "", core.ErrGrantTooBroad},
		"the command's home": {[]string{"~/"}, nil, "HOME=$O/absent", core.ErrGrantTooBroad},
		"root is its home":   {nil, nil, "HOME=$R", core.ErrRootTooBroad},
		"relative":           {[]string{"x"}, nil, "", core.ErrGrantNotAbsolute},
		"relative directory": {nil, []string{"x"}, "", core.ErrGrantNotAbsolute},
		"another's home":     {[]string{"~other/x"}, nil, "", core.ErrGrantNotAbsolute},
		"through a link":     {[]string{w.root + "/link/x"}, nil, "", core.ErrGrantUnresolvable},
		"link and back":      {[]string{w.root + "/link/../out/x"}, nil, "", core.ErrGrantUnresolvable},
		"dangling link":      {[]string{w.root + "/dangling"}, nil, "", core.ErrGrantUnresolvable},
		"linked directory":   {nil, []string{w.root + "/link/x"}, "", core.ErrGrantUnresolvable},
		"loop":               {[]string{w.root + "/loop"}, nil, "", core.ErrGrantUnresolvable},
		"beneath a file":     {[]string{w.root + "/file/x"}, nil, "", core.ErrGrantUnresolvable},
		"a missing file":     {[]string{"~/.tool.json"}, nil, "", core.ErrGrantUnresolvable},
		"a pattern":          {[]string{"~/data/*/x"}, nil, "", core.ErrGrantUnresolvable},
		"too many":           {many, nil, "", core.ErrTooManyGrants},
	} {
		b := Binding{WritePaths: append([]string{w.home + "/.first"}, c.write...), CreatePaths: c.create}
		if _, err := Start(t.Context(), w.sh("touch ran", c.env), Options{ContainmentRoot: w.root, Binding: b}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	w.wantEmpty(w.home)
	w.wantEmpty(w.out)
	if exists(w.root + "/ran") {
		t.Error("the command ran")
	}
}

func TestALinkInAWritablePlaceDoesNotWidenARun(t *testing.T) {
	const config = "[providers.both]\nwrite_paths = ['~/.tool', '~/.tool/cache']\n[providers.inner]\nwrite_paths = ['~/.tool/cache']\n" +
		"[providers.maker]\ncreate_paths = ['~/.codex/sub/new']"
	for _, c := range []struct{ provider, link, target, want string }{
		{"agy", "~/.gemini/antigravity-cli", "$O", ""},
		{"both", "~/.tool/cache", "$O", ""},
		{"inner", "~/.tool/cache", "$O", ""},
		{"maker", "~/.codex/sub", "$O", ""},
		{"both", "~/.tool/cache", "~/.tool/real", "~/.tool ~/.tool/real"},
		{"claude", "~/.claude", "$O", "$O"},
	} {
		w := newWorld(t)
		link := w.spell(c.link)
		w.must(errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(w.spell(c.target), link)))
		o := w.options(config, Selection{Root: w.root, Provider: c.provider})
		if c.want != "" {
			if got := w.summary(w.sh(""), o); got != c.want {
				t.Errorf("%+v: got %s", c, got)
			}
		} else if err := w.run(w.sh("touch $O/new"), o); !errors.Is(err, core.ErrGrantUnresolvable) || exists(w.out+"/new") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestNpmrcIsReadAsNpmReadsIt(t *testing.T) {
	w := newWorld(t)
	for value, want := range map[string]string{
		"${HOME}/x":          "~/x",
		`"${O}/a;b"`:         "$O/a;b",
		"'~/x'":              "~/x",
		"~/x ; why":          "~/x",
		"${UNSET?}${HOME}/x": "~/x",
		"~/${UNSET}/$HOME":   "~/${UNSET}/$HOME",
	} {
		w.write(w.home+"/.npmrc", "cache = "+value+"\n")
		if got := w.summary(w.sh(""), Options{ContainmentRoot: w.root, Presets: []Preset{PresetNpm}}); got != want {
			t.Errorf("%s: got %s, want %s", value, got, want)
		}
	}
}

func TestAFIFOInTheCheckoutDoesNotStallAPlan(t *testing.T) {
	w := newWorld(t)
	w.must(syscall.Mkfifo(w.root+"/.git", 0o600))
	if _, err := NewPlan(w.sh(""), Options{ContainmentRoot: w.root, Presets: []Preset{PresetGit}}); !errors.Is(err, core.ErrGrantUnresolvable) {
		t.Errorf("got %v", err)
	}
}

func TestManyWorktreesDoNotStopARun(t *testing.T) {
	w := newWorld(t)
	addWorktree := func(name, checkout string) {
		gitDir := w.home + "/main/.git/worktrees/" + name
		w.write(gitDir+"/commondir", "../..\n")
		w.write(gitDir+"/gitdir", checkout+"/.git\n")
		w.write(checkout+"/.git", "gitdir: "+gitDir+"\n")
	}
	addWorktree("own", w.root)
	for i := range core.MaxGrants {
		addWorktree(strconv.Itoa(i), w.out+"/"+strconv.Itoa(i))
	}
	hooks := filepath.Dir(w.write(w.home+"/main/.git/hooks/pre-commit", ""))
	plan, err := NewPlan(w.sh("true"), Options{ContainmentRoot: w.root, Presets: []Preset{PresetGitAll}})
	w.must(err)
	if first := plan.Policy.Restrictions().Protected[0].Path; first != hooks || len(plan.Notices) != 1 {
		t.Errorf("protects %q first, with the notices %q", first, plan.Notices)
	}
}

func TestANamedPresetLeavesOutWhatIsOffLimits(t *testing.T) {
	w := newWorld(t)
	w.write(w.home+"/.npm/_cacache/index", "")
	w.write(w.home+"/.npm/bin/tool", "")
	w.write(w.home+"/keys/pubring.kbx", "")
	cmd := w.sh("", "PATH=~/.npm/bin:/bin", "GNUPGHOME=~/keys")
	if got := w.summary(cmd, Options{ContainmentRoot: w.root, Presets: []Preset{PresetNpm}}); got != "~/.npm/_cacache" {
		t.Errorf("npm grants %s, where a directory on PATH must stay out", got)
	}
	if got := w.summary(cmd, Options{ContainmentRoot: w.root, Presets: []Preset{"gpg"}}); !strings.Contains(got, "~/keys") {
		t.Errorf("gpg grants %s, without the keys that it is asked for", got)
	}
}
