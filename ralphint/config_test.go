//go:build linux || darwin

package ralphint

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

func (w world) load(text string) (Config, error) {
	return LoadConfig(w.write(w.out+"/config.toml", text))
}

func (w world) options(text string, s Selection) Options {
	w.Helper()
	c, err := w.load(text)
	w.must(err)
	o, err := c.Options(s)
	w.must(err)
	return o
}

func TestFirstFormatStillReads(t *testing.T) {
	w := newWorld(t)
	fixture, err := os.ReadFile("testdata/config-v1.toml")
	w.must(err)
	w.write(w.home+"/web/x", "")
	w.write(w.home+"/data/x", "")
	clean := string(fixture)
	for _, text := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n")} {
		o := w.options(text, Selection{Root: w.home + "/web", Command: "/opt/mytool"})
		if got, want := w.summary(w.sh(""), o), "~/data ~/.mytool ~/.npm +~/.cache/mytool"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if !slices.Equal(o.AcceptGaps, []core.Gap{core.GapTruncate}) || o.Scope.ProjectID != "web" {
			t.Errorf("got %+v", o)
		}
		if o := w.options(text, Selection{Root: w.root, Project: "legacy", Provider: "old"}); o.ContainmentRoot != "" || *o.Binding.SupportsContainment {
			t.Errorf("got %+v", o)
		}
	}
}

func TestOnlyAClearFalseSwitchesOff(t *testing.T) {
	w := newWorld(t)
	for line, want := range map[string]struct{ on, warned bool }{
		"":                                  {true, false},
		"contain_provider_writes = true":    {true, false},
		"contain_provider_writes = '1'":     {true, false},
		"contain_provider_writes = false":   {false, false},
		"contain_provider_writes = 'F'":     {false, false},
		"contain_provider_writes = 'off'":   {true, true},
		"contain_provider_writes = ''":      {true, true},
		"contain_provider_writes = 0":       {true, true},
		"contain_provider_writes = [false]": {true, true},
		"contain_provider_writes.x = false": {true, true},
		"Contain_Provider_Writes = false":   {true, true},
	} {
		c, err := w.load("[projects.p]\n" + line)
		w.must(err)
		o, err := c.Options(Selection{Root: w.root, Project: "p"})
		w.must(err)
		if (o.ContainmentRoot != "") != want.on || (len(c.Warnings()) == 1) != want.warned {
			t.Errorf("%s: root %q, warnings %q", line, o.ContainmentRoot, c.Warnings())
		}
	}
}

func TestProjectsAreChosenByRoot(t *testing.T) {
	w := newWorld(t)
	w.must(os.Symlink(w.root, w.home+"/alias"))
	w.must(os.Symlink(".", w.root+"/nested"))
	t.Chdir(w.root)
	for root, off := range map[string]bool{"$R": true, "$R/": true, "~/alias": true, "$O": false, ".": false, "": false, "$R/nested": false} {
		text := w.spell("[projects.a]\nroot = '$R'\n[projects.z]\nroot = '$R'\ncontain_provider_writes = true\n" +
			"[projects.m]\ncontain_provider_writes = false\nroot = '" + root + "'")
		if o := w.options(text, Selection{Root: w.root}); (o.ContainmentRoot == "") != off || off && o.Scope.ProjectID != "m" {
			t.Errorf("root %q: got %+v, want off = %v", root, o, off)
		}
	}
}

func TestConfigWarnings(t *testing.T) {
	w := newWorld(t)
	for text, want := range map[string]string{
		"[providers.x]\nwrite_path = []":               `"providers.x.write_path" is an unknown key`,
		"[providers.x.y]":                              `"providers.x.y" is an unknown key`,
		"[Projects.x]":                                 `"Projects" is an unknown key`,
		"contain_provider_writes = false":              `"contain_provider_writes" is an unknown key`,
		"[projects.x]\nroot = 'src/x'":                 `"projects.x.root" matches no checkout`,
		"[projects.x]\n\"\\u001b\" = 1":                `u001b`,
		"[provders.old]\nsupports_containment = false": `"provders" is an unknown key`,
		"[another_program.x]\nroot = 1":                "",
		"[another_program]\nx = 1":                     "",
		"# " + strings.Repeat("[.", 99) + "\na = '''" + strings.Repeat("{.", 99) + "''''\nb = \"\\\"" + strings.Repeat(".", 99) + `"`: "",
	} {
		c, err := w.load(text)
		w.must(err)
		if got := strings.Join(c.Warnings(), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestConfigErrors(t *testing.T) {
	w := newWorld(t)
	for text, want := range map[string]string{
		"\n\n[projects.x":                            "line 3",
		"[projects.x]\n[projects.x]":                 "line 2",
		"a = \u00a0":                                 "line 1",
		"[[projects]]":                               `"projects" must be a table`,
		"[projects]\nroot = '/x'":                    `"projects.root" must be a table`,
		"[projects.x]\nwrite_paths = '/x'":           `"projects.x.write_paths" must be a list`,
		"[projects.x]\nwith = [1]":                   `"projects.x.with" must be a list`,
		"[providers.x]\nsupports_containment = 'na'": "true or false",
		strings.Repeat("#", MaxConfigBytes+1):        "limit of 256 KiB",
		"a = " + strings.Repeat("{a=", 50_000):       "limit of 8000",
		"a = " + strings.Repeat("[", 200_000):        "limit of 8000",
		"\n" + strings.Repeat(`"a".`, 50_000):        "line 2",
	} {
		if _, err := w.load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestABadValueNamesItsFileAndKey(t *testing.T) {
	w := newWorld(t)
	for text, key := range map[string]string{
		"with = ['gti']":                             "projects.p.with",
		"accept_gaps = ['meta']":                     "projects.p.accept_gaps",
		"write_paths = ['$HOME/data']":               "projects.p.write_paths",
		"write_paths = ['~/nope']":                   "projects.p.write_paths",
		"write_paths = ['~']":                        "projects.p.write_paths",
		"[providers.x]\nwrite_paths = ['~/.x.json']": "providers.x.write_paths",
		"[providers.x]\ncreate_paths = ['data']":     "providers.x.create_paths",
	} {
		o := w.options("[projects.p]\n"+text, Selection{Root: w.root, Project: "p", Command: "x"})
		if _, err := NewPlan(w.sh(""), o); err == nil || !strings.Contains(err.Error(), `config.toml": "`+key+`": `) {
			t.Errorf("%s: got %v", text, err)
		}
	}
	for _, root := range []string{w.root, w.home} {
		o := w.options("[projects.p]\nwith = ['go']", Selection{Root: root, Project: "p"})
		o.ContainmentWritePaths = []string{w.out + "/absent"}
		if _, err := NewPlan(w.sh(""), o); err == nil || strings.Contains(err.Error(), "config") {
			t.Errorf("the config is not at fault, but got %v", err)
		}
	}
}

func TestOnlyTheDefaultConfigMayBeMissing(t *testing.T) {
	w := newWorld(t)
	_, err := LoadConfig("")
	w.must(err)
	for _, path := range []string{w.out + "/absent", w.out, "/dev/zero"} {
		if _, err := LoadConfig(path); err == nil {
			t.Errorf("%s was read", path)
		}
	}
}

func TestAConfigOfManyKeysIsRefusedOrSummedUp(t *testing.T) {
	w := newWorld(t)
	keys := func(count int) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "k%d=1\n", i)
		}
		return text.String()
	}
	if _, err := w.load("[" + strings.Repeat("a", 100_000) + "]\n" + keys(10_000)); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("a long table name with many keys gave %v", err)
	}
	c, err := w.load("[projects.p]\n" + keys(2_500))
	w.must(err)
	if warnings := c.Warnings(); len(warnings) != 9 || !strings.Contains(warnings[8], "2492 more") {
		t.Errorf("got %d warnings", len(warnings))
	}
}
