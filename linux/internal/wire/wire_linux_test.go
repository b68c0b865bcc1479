package wire

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newDir(t *testing.T) string { return must(filepath.EvalSymlinks(t.TempDir())) }

// forPeople are the fields that change nothing in the kernel, and are not carried.
var forPeople = []string{"Grant.Origin", "Grant.Reason", "Protection.Reason"}

// fullPolicy gives every field of a policy a value.
func fullPolicy(t *testing.T) core.Policy {
	file := filepath.Join(newDir(t), "--a=b \xff\n")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	p := must(core.NewPolicy(newDir(t), core.Grant{Path: file}, core.Grant{Path: "/dev/zero"}, core.Grant{Path: newDir(t)}))
	return must(must(p.Accept(core.Gaps()...)).Restrict(core.Restrictions{
		Namespaces:        core.ModeAuto,
		PrivateTemp:       core.ModeRequire,
		PrivateTempDir:    newDir(t),
		PrivateTempHidden: []string{"/tmp/absent"},
		Protected:         []core.Protection{{Path: file}, {Path: newDir(t), Optional: true}},
		Hidden:            []core.Protection{{Path: file}, {Path: newDir(t), Optional: true}},
		IsolateSignals:    core.ModeRequire,
		IsolateSockets:    core.ModeAuto,
		KnownSockets:      []string{"/no/such/socket"},
		Sockets:           []string{newDir(t), file},
	}))
}

// noteFields records, for every field beneath v, whether it is set anywhere.
func noteFields(v reflect.Value, isSet map[string]bool) {
	if v.Kind() == reflect.Slice {
		for i := range v.Len() {
			noteFields(v.Index(i), isSet)
		}
	}
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			name := v.Type().Name() + "." + v.Type().Field(i).Name
			isSet[name] = isSet[name] || !v.Field(i).IsZero()
			noteFields(v.Field(i), isSet)
		}
	}
}

// A new field of a policy fails this test until fullPolicy sets it, and then
// until a flag carries it.
func TestEveryFieldOfAPolicyIsCarried(t *testing.T) {
	sent, isSet := fullPolicy(t), map[string]bool{}
	noteFields(reflect.ValueOf(sent), isSet)
	for name, set := range isSet {
		if !set && !slices.Contains(forPeople, name) {
			t.Errorf("%s is new: set it in fullPolicy, and carry it in flags.go", name)
		}
	}
	command := []string{"sh", "--root", "--"}
	request := must(Parse(NewRequest(sent, "/bin/sh", command).Args()))
	if got := must(request.Policy()); !reflect.DeepEqual(got, sent) {
		t.Errorf("sent %+v\ngot  %+v", sent, got)
	}
	if request.Program != "/bin/sh" || !slices.Equal(request.Command, command) {
		t.Errorf("got %q, %q", request.Program, request.Command)
	}
}

func TestARestrictedPathThatBecameALinkIsRefused(t *testing.T) {
	for name, restrict := range map[string]func(path string) core.Restrictions{
		"protected": func(path string) core.Restrictions {
			return core.Restrictions{Protected: []core.Protection{{Path: path}}}
		},
		"socket": func(path string) core.Restrictions { return core.Restrictions{Sockets: []string{path}} },
		"store":  func(path string) core.Restrictions { return core.Restrictions{PrivateTempDir: path} },
	} {
		path := newDir(t)
		args := NewRequest(must(must(core.NewPolicy(newDir(t))).Restrict(restrict(path))), "", []string{"sh"}).Args()
		if err := errors.Join(os.Remove(path), os.Symlink(newDir(t), path)); err != nil {
			t.Fatal(err)
		}
		if _, err := must(Parse(args)).Policy(); !errors.Is(err, core.ErrRestrictionInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("--root\x00/a\x00--write\x00--\x00--accept-gap=metadata\x00--\x00sh\x00--root")
	f.Add("--root=/a=b\x00--home\x00\x00--tmpdir=\x00--program\x00/bin/sh\x00--\x00--")
	f.Add("--root=\x00--checked=true\x00--checked-dir=/a\x00--try-protect=a\x00--protect=b\x00--namespaces=off\x00--\x00x")
	f.Add("--root\x00--\x00x")
	f.Fuzz(func(t *testing.T, joined string) {
		args := strings.Split(joined, "\x00")
		r, err := Parse(args)
		if err != nil {
			return
		}
		if split := len(args) - len(r.Command); len(r.Command) == 0 || args[split-1] != "--" || !slices.Equal(args[split:], r.Command) {
			t.Fatalf("%q gave the command %q", args, r.Command)
		}
		if again, err := Parse(r.Args()); err != nil || !slices.Equal(again.Args(), r.Args()) {
			t.Fatalf("%q came back as %q, %v", r.Args(), again.Args(), err)
		}
	})
}
