//go:build unix

package darwin

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/contain/contain/core"
)

var filter = regexp.MustCompile(`\((subpath|literal|path-literal|regex) (?:\(param "(\w+)"\)|#?"([^"]*)")\)`)

// filters reads argv as sandbox-exec does, and lists what the rules that start
// with head match, as "kind path".
func filters(argv []string, head string) []string {
	params := map[string]string{}
	for i := 2; argv[i] == "-D"; i += 2 {
		key, value, _ := strings.Cut(argv[i+1], "=")
		params[key] = value
	}
	var found []string
	for line := range strings.Lines(argv[1]) {
		if strings.HasPrefix(line, head) {
			for _, m := range filter.FindAllStringSubmatch(line, -1) {
				found = append(found, m[1]+" "+params[m[2]]+m[3])
			}
		}
	}
	return found
}

func wantFilters(t *testing.T, p core.Policy, head string, want ...string) {
	t.Helper()
	prof, err := profileFor(boundaryOf(p, p.Restrictions().Features()), "")
	must(t, err)
	if got := filters(prof.argv("true"), head); !slices.Equal(got, want) {
		t.Errorf("%s: %q; want %q", head, got, want)
	}
}

var defaultDevices = []string{
	"literal /dev/null", "literal /dev/zero", "literal /dev/random", "literal /dev/urandom", "literal /dev/tty",
	"literal /dev/ptmx", "regex ^/dev/ttys[0-9]+$", "regex ^/dev/fd/[0-9]+$", "literal /dev/dtracehelper",
}

// A grant of the temp directory once opened other tools' files while reporting success.
func TestEveryWritableSubpathIsTheRoot(t *testing.T) {
	root, link := tempDir(t), filepath.Join(tempDir(t), "link")
	must(t, os.Symlink(root, link))
	p := policy(t, link)
	wantFilters(t, p, "(allow file-", slices.Concat([]string{"subpath " + root}, defaultDevices, []string{
		"regex " + systemScratch[0].pattern, "regex " + systemScratch[1].pattern, "regex " + systemScratch[2].pattern,
		"regex " + userFolder + "/T/TemporaryItems$", "literal /private/var/tmp",
	})...)
	wantFilters(t, p, "(allow file-write* file-link", "subpath "+root)
}

func TestTheSystemsScratchIsNoOneElses(t *testing.T) {
	const folder = "/private/var/folders/ab/cd_ef"
	for path, want := range map[string]bool{
		"/private/var/tmp/sh-thd-1767":                               true,
		folder + "/T/TemporaryItems/NSIRD_swift-build_a1B2c3/a.json": true,
		folder + "/C/mds/mds.lock":                                   true,

		"/private/var/tmp": false, "/private/var/tmp/notes": false, "/private/var/tmp/sh-thd-1/notes": false,
		folder + "/T/notes": false, folder + "/T/TemporaryItems": false, folder + "/T/TemporaryItems/Recovered": false,
		folder + "/C/mdsother": false, folder + "/T/a/C/mds": false, "/Users/me" + folder + "/C/mds": false,
	} {
		var got bool
		for _, place := range systemScratch {
			got = got || regexp.MustCompile(place.pattern).MatchString(path)
		}
		if got != want {
			t.Errorf("%s is writable: %v", path, got)
		}
	}
}

func TestGrantsByKind(t *testing.T) {
	root, outside := tempDir(t), tempDir(t)
	nested, dir, file, pipe := root+"/nested", outside+"/dir", outside+"/dir.txt", outside+"/pipe"
	must(t, errors.Join(os.Mkdir(nested, 0o700), os.Mkdir(dir, 0o700), os.WriteFile(file, nil, 0o600), syscall.Mkfifo(pipe, 0o600)))
	p := policy(t, root, nested, dir, file, pipe, os.DevNull)
	wantFilters(t, p, "(allow file-write* file-link", "subpath "+root, "subpath "+nested, "subpath "+dir, "literal "+file, "literal "+pipe)
	wantFilters(t, p, "(allow file-write-data", append(slices.Clone(defaultDevices), "literal "+os.DevNull, "literal /private/var/tmp")...)
	wantFilters(t, p, "(deny file-write-unlink", "literal "+root, "literal "+dir, "literal "+file, "literal "+pipe)
}

// The last matching rule wins and a rule with no filter matches all, so the
// manual links to a whole profile, and this keeps it true.
func TestTheSampleProfileIsCurrent(t *testing.T) {
	sample, err := os.ReadFile("testdata/profile.sb")
	must(t, err)
	var shown []string
	for line := range strings.Lines(string(sample)) {
		if !strings.HasPrefix(line, ";") {
			shown = append(shown, strings.Fields(line)...)
		}
	}
	restricted := rootedAt("/root")
	restricted.protected, restricted.sockets = []string{"/root/.git/hooks"}, []string{"/agent"}
	restricted.isolateSignals, restricted.isolateSockets = true, true
	if source := build(t, restricted, "").source; !slices.Equal(shown, strings.Fields(source)) {
		t.Errorf("testdata/profile.sb does not show:\n%s", source)
	}
}

func build(t *testing.T, b boundary, tag string) *profile {
	t.Helper()
	prof, err := newProfile(b, tag)
	must(t, err)
	return &prof
}

func TestOnlyPsLeavesTheSandbox(t *testing.T) {
	p := policy(t, tempDir(t))
	wantFilters(t, p, "(allow process-exec (with no-sandbox)", "literal /bin/ps")
	if source := build(t, boundaryOf(p, nil), "").source; strings.Count(source, "no-sandbox") != 1 {
		t.Errorf("profile:\n%s", source)
	}
}

// Only a newer core can make such a grant.
func TestUnknownKindIsRefused(t *testing.T) {
	b := rootedAt("/root")
	b.grants = append(b.grants, core.Grant{Path: "/log", Kind: "append-only"})
	prof, err := newProfile(b, "")
	if prof.source != "" || !errors.Is(err, core.ErrContainmentUnavailable) || !strings.Contains(err.Error(), "append-only") {
		t.Errorf("got %q, %v; want a refusal that names the kind", prof.source, err)
	}
}

func TestTagMarksEveryRefusedChangeAndNothingElse(t *testing.T) {
	const mark = ` (with message "tag")`
	b := rootedAt("/root")
	b.protected = []string{"/root/.git/hooks"}
	tagged := build(t, b, "tag").source
	if strings.Count(tagged, mark) != strings.Count(tagged, "(deny") || strings.ReplaceAll(tagged, mark, "") != build(t, b, "").source {
		t.Errorf("tagged profile:\n%s", tagged)
	}
}

func TestNoNameAltersTheProfile(t *testing.T) {
	pieces := []string{`"`, `\`, "(", ")", "\n", "=", " ", ";", "#|", "'", "-D", "--", "P0=", "%s", "é", "\xff", `")) (allow default) ((`}
	random := rand.New(rand.NewPCG(1, 2))
	name := func() (s string) {
		for range 1 + random.IntN(8) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	named := func(root, file string) *profile {
		b := rootedAt(root)
		b.grants = append(b.grants, core.Grant{Path: file, Kind: core.KindFile})
		b.protected, b.isolateSockets, b.sockets = []string{file}, true, []string{root}
		return build(t, b, "")
	}
	plain := named("/a", "/b").source
	for range 2000 {
		root, file, command := "/a"+name(), "/b"+name(), []string{name(), name()}
		argv := named(root, file).argv(command[0], command[1:]...)
		want := append([]string{"-p", plain, "-D", "P0=" + root, "-D", "P1=" + file, "--", "/usr/bin/nice", "-n", "0", "--"}, command...)
		if !slices.Equal(argv, want) {
			t.Fatalf("argv = %q; want %q", argv, want)
		}
	}
}

func TestReplacedPathIsRefused(t *testing.T) {
	replacements := []func(path string) error{
		func(string) error { return nil },
		func(path string) error { return os.Symlink(tempDir(t), path) },
		func(path string) error { return os.WriteFile(path, nil, 0o600) },
	}
	for i, replace := range replacements {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			root, grant := tempDir(t), tempDir(t)
			p := policy(t, root, grant)
			for _, step := range []struct {
				path string
				want error
			}{{grant, core.ErrGrantUnresolvable}, {root, core.ErrRootNotDirectory}} {
				must(t, os.Remove(step.path))
				must(t, replace(step.path))
				if _, err := profileFor(boundaryOf(p, nil), ""); !errors.Is(err, step.want) {
					t.Errorf("got %v; want %v", err, step.want)
				}
			}
		})
	}
}
