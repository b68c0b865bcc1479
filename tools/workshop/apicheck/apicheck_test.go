package main

import (
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const sample = `package p
import "example.com/p/internal/q"
const Limit = 512
var Err error
type Backend interface{ Wrap(name string) error }
type inner struct{ Promoted int }
type Policy struct{ inner; Root string; On func(n int); hidden int }
func (Policy) Covers(path string) bool { return false }
func New(root string, extra ...string) *Policy { return nil }
type Plan = q.Draft
`

// load type-checks a module with the given files, for one system.
func load(t *testing.T, goos string, files map[string]string) *types.Package {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("GOWORK", "off")
	files["go.mod"] = "module example.com/p\ngo 1.24\n"
	files["internal/q/q.go"] = "package q\ntype Draft struct{ Notices []string }\n"
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
	packages, err := loadWorkspace(goos)
	must(t, err)
	if packages = slices.DeleteFunc(packages, func(p *types.Package) bool { return !isPublic(p) }); len(packages) != 1 {
		t.Fatalf("public packages: %v", packages)
	}
	return packages[0]
}

func TestChangesAreClassified(t *testing.T) {
	const same, added, broken = "", "run with -update", "incompatible"
	lines := func(t *testing.T, source string) []string {
		return exportedLines(load(t, "linux", map[string]string{"p.go": source}))
	}
	before := lines(t, sample)
	for _, c := range []struct{ name, old, new, want string }{
		{"parameter renamed", "root string", "dir string", same},
		{"callback's parameter renamed", "n int", "count int", same},
		{"hidden field renamed", "hidden", "secret", same},
		{"function added", "var Err", "func F() {}; var Err", added},
		{"field added", "hidden", "Shown", added},
		{"method added to an interface", "error }", "error; Probe() }", broken},
		{"hidden method added to an interface", "error }", "error; seal() }", broken},
		{"variable removed", "var Err error", "", broken},
		{"constant changed", "512", "256", broken},
		{"variadic made a slice", "...string", "[]string", broken},
		{"receiver made a pointer", "(Policy)", "(*Policy)", broken},
		{"promoted field removed", "Promoted", "promoted", broken},
		{"field behind an alias removed", "= q.Draft", "struct{ _ q.Draft }", broken},
	} {
		t.Run(c.name, func(t *testing.T) {
			after := lines(t, strings.Replace(sample, c.old, c.new, 1))
			record := filepath.Join(t.TempDir(), "api.txt")
			must(t, os.WriteFile(record, nil, 0o600))
			must(t, compare(record, before, true))
			wantError(t, compare(record, after, false), c.want)

			if err := compare(record, after, true); c.want == broken {
				wantError(t, err, broken)
				must(t, compare(record, before, false)) // the record is as it was
			} else {
				must(t, err)
				must(t, compare(record, after, false))
			}
		})
	}
}

func TestLosingComparabilityBreaks(t *testing.T) {
	before := exportedLines(load(t, "linux", map[string]string{"p.go": "package p; type T struct{ n int }"}))
	after := exportedLines(load(t, "linux", map[string]string{"p.go": "package p; type T struct{ n []int }"}))
	wantLines(t, missing(before, after), "go example.com/p: type T is comparable")
}

func TestEachSystemIsRecorded(t *testing.T) {
	bySystem := map[string][]string{}
	for _, goos := range []string{"linux", "windows"} {
		bySystem[goos] = exportedLines(load(t, goos, map[string]string{
			"p.go": "package p; func All() {}", "p_linux.go": "package p; func Some() {}"}))
	}
	merged := mergeSystems(bySystem)
	wantLines(t, merged, "go example.com/p: func All()", "go example.com/p: func Some() // only linux")
	wantLines(t, missing(merged, bySystem["linux"])) // spreading to every system loses nothing
	wantLines(t, missing(bySystem["linux"], merged), "go example.com/p: func Some()")
}

func TestJSONFields(t *testing.T) {
	pkg := load(t, "linux", map[string]string{"p.go": strings.ReplaceAll(`package p
		type stamp struct{ N int }
		func (stamp) MarshalText() ([]byte, error) { return nil, nil }
		type scope struct{ ID string 'json:"id,omitempty"' }
		type doc struct {
			scope
			Time    stamp 'json:"time"'
			Items   []struct{ Count int 'json:"count"' } 'json:"items"'
			Plain   bool
			Skipped int 'json:"-"'
			hidden  int
		}`, "'", "`")})
	wantLines(t, valueLines("", pkg.Scope().Lookup("doc").Type(), ""),
		".id string, or absent", ".time string", ".items[].count number", ".items array", ".Plain bool")
}

func TestFlagsInHelp(t *testing.T) {
	const help = `Flags:
      --root DIR   the checkout; a long text wraps, and may name
                   --other  flags
      --json       print JSON
  -h, --help       show this help
  --home DIR       in the helper's layout
Examples:
  contain run --explain -- true
`
	wantLines(t, flagLines("c", help), "cmd c: flag --root VALUE", "cmd c: flag --json",
		"cmd c: flag -h", "cmd c: flag --help", "cmd c: flag --home VALUE")
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// wantError wants an error that mentions part, or none if part is empty.
func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if part == "" {
		must(t, err)
	} else if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want %q", err, part)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
