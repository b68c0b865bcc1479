package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	sample = `package p
import "p/internal/q"
const Limit = 512
var Err error
type Backend interface{ Wrap(name string) error }
type inner struct{ Promoted int }
type Policy struct{ inner; Root string; On func(n int); hidden int }
func (Policy) Covers(path string) bool { return false }
func New(root string, extra ...string) *Policy { return nil }
func Unlisted() {}
type Plan struct{ Notes []Note }; type Note string
var _ q.Draft
`
	internalSample = "package q; type Draft struct{ Notes []Remark }; type Remark string"

	samplePage = "Call `p.New`, then `Covers`. Unlisted is prose.\n```go\nLimit Err Backend Promoted On Plan Notes\n```\n"
)

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// typeCheck takes any import to be of internalSample.
func typeCheck(path, source string) (*types.Package, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: importerFunc(func(path string) (*types.Package, error) { return typeCheck(path, internalSample) })}
	return config.Check(path, files, []*ast.File{file}, nil)
}

// sampleWith returns the names of the sample after one edit.
func sampleWith(t *testing.T, before, after string) []entry {
	t.Helper()
	pkg, err := typeCheck("p", strings.Replace(sample, before, after, 1))
	must(t, err)
	return exportedNames(pkg)
}

// releaseSample returns a checkout in which the sample and its page were released.
func releaseSample(t *testing.T) string {
	checkout := t.TempDir()
	must(t, os.Mkdir(filepath.Join(checkout, "docs"), 0o700))
	write(t, checkout, "docs/page.md", samplePage)
	write(t, checkout, recordPath, "")
	write(t, checkout, changelogPath, "")
	must(t, record(checkout, sampleWith(t, "", "")))
	return checkout
}

func TestOnlyABreakOfAShownNameFails(t *testing.T) {
	checkout := releaseSample(t)
	for _, c := range []struct{ change, before, after, broken string }{
		{"parameter renamed", "root string", "dir string", ""},
		{"callback's parameter renamed", "n int", "count int", ""},
		{"function added", "var Err", "func F() {}; var Err", ""},
		{"field added", "hidden", "Shown", ""},
		{"function that is not shown removed", "func Unlisted() {}", "", ""},
		{"types moved behind aliases", "struct{ Notes []Note }; type Note string", "= q.Draft; type Note = q.Remark", ""},
		{"method added to an interface", "error }", "error; Probe() }", "p.Backend"},
		{"variable removed", "var Err error", "", "p.Err"},
		{"constant changed", "512", "256", "p.Limit"},
		{"variadic made a slice", "...string", "[]string", "p.New"},
		{"receiver made a pointer", "(Policy)", "(*Policy)", "p.Policy.Covers"},
		{"promoted field removed", "Promoted", "promoted", "p.Policy.Promoted"},
	} {
		_, err := check(checkout, sampleWith(t, c.before, c.after))
		if (err == nil) != (c.broken == "") || err != nil && !strings.Contains(err.Error(), "\t"+c.broken+separator) {
			t.Errorf("%s: got %v, want a break of %q", c.change, err, c.broken)
		}
	}
}

func TestANameStaysGuardedWhenTheManualDropsIt(t *testing.T) {
	checkout := releaseSample(t)
	write(t, checkout, "docs/page.md", "")
	without := sampleWith(t, "var Err error", "")
	if err := record(checkout, without); err == nil {
		t.Error("a release dropped the name")
	}
	must(t, record(checkout, sampleWith(t, "", "")))
	if _, err := check(checkout, without); err == nil {
		t.Error("the name was free one release later")
	}
}

func TestTheChangelogExcusesABreak(t *testing.T) {
	without := sampleWith(t, "Promoted", "promoted")
	for changelog, excuses := range map[string]bool{
		"## Unreleased\n| `p.Policy.Promoted` | Gone | Use `Root` |":          true,
		"## Unreleased\n| `p.Err`, `p.Policy.*` | Gone | Use `Root` |":        true,
		"## Unreleased\n| `p.Policy` | Smaller | Use `Root` |":                false,
		"## Unreleased\n| `p.Policy.Promoted` | Gone | |":                     false,
		"## Unreleased\n| `p.Err` | Gone | Use `p.Policy.Promoted` |":         false,
		"## Unreleased\n- `p.Policy.Promoted` is faster":                      false,
		"## Unreleased\n\n## v1\n| `p.Policy.Promoted` | Gone | Use `Root` |": false,
	} {
		checkout := releaseSample(t)
		write(t, checkout, changelogPath, "# Changelog\n"+changelog)
		if err := record(checkout, without); (err == nil) != excuses {
			t.Errorf("%q: got %v", changelog, err)
		}
		write(t, checkout, changelogPath, "")
		if _, err := check(checkout, without); (err == nil) != excuses {
			t.Errorf("%q, after the release: got %v", changelog, err)
		}
	}
}

func TestAFamilyOfErrorsIsShownByItsPrefix(t *testing.T) {
	m := manual{words: map[string]bool{}}
	m.add("`core.ErrRoot...`")
	if !m.shows("core.ErrRootTooBroad") || m.shows("core.ErrGrantTooBroad") {
		t.Errorf("got %+v", m)
	}
}

func TestJSONFields(t *testing.T) {
	pkg, err := typeCheck("p", strings.ReplaceAll(`package p
		type stamp struct{ N int }
		func (stamp) MarshalText() ([]byte, error) { return nil, nil }
		type scope struct{ ID string 'json:"id,omitempty"' }
		type doc struct {
			scope
			Time    stamp 'json:"time"'
			Items   []struct{ Count *int 'json:"count"' } 'json:"items"'
			Plain   bool
			Skipped int 'json:"-"'
			hidden  int
		}`, "'", "`"))
	must(t, err)
	wantEntries(t, valueNames("d", pkg.Scope().Lookup("doc").Type()), []entry{
		{"d.id", "string"}, {"d.time", "string"}, {"d.items[].count", "number"}, {"d.items[]", "object"}, {"d.Plain", "bool"}, {"d", "object"},
	})
}

func TestFlagsInHelp(t *testing.T) {
	const help = `Flags:
      --root DIR   the checkout; a long text wraps, and may name
                   --other  flags
  -h, --help       show this help
  --home DIR       in the helper's layout
Examples:
  contain run --explain -- true
`
	wantEntries(t, flagNames("c", help), []entry{{"c --root", "flag"}, {"c -h", "flag"}, {"c --help", "flag"}, {"c --home", "flag"}})
}

func wantEntries(t *testing.T, got, want []entry) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func write(t *testing.T, checkout, file, text string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(checkout, file), []byte(text), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
