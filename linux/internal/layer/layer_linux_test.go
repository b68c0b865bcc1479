package layer

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/core"
)

func TestPlanSurvivesEncoding(t *testing.T) {
	want := plan{
		root: "/a \n\xff", dir: "/b", store: "", automount: "/net", privileged: true,
		writable: []string{"/c", "/d"}, unlessPrivate: []string{"/l"}, protected: []string{"/e"}, unmovable: []string{"/f"}, copied: []string{"/g"}, covered: []string{"/m"},
		temps: []string{"/h"}, crowded: nil, shown: []string{"/i"}, hidden: []string{"/j"}, masked: []string{"/n"},
	}
	encoded := want.encode()
	if got, ok := decode(encoded); !ok || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	const switches = 1
	if texts, lists := want.fields(); len(texts)+len(lists)+switches != reflect.TypeOf(want).NumField() {
		t.Error("a field of plan is missing from fields")
	}
	for _, bad := range []string{"", encoded[:len(encoded)-1], encoded + "\x00/k", strings.Replace(encoded, planFormat, "plan 1", 1)} {
		if _, ok := decode(bad); ok {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestNestedGrantsShareAMountAndParentsArePinned(t *testing.T) {
	var p plan
	p.addGrants([]core.Grant{{Path: "/w/app/out"}, {Path: "/w/app"}, {Path: "/w/app-2"}, {Path: "/dev/kvm", Kind: core.KindDevice}})
	p.addProtections([]core.Protection{{Path: "/w/app/a/b/c"}, {Path: "/w/app/a/b/c/d"}, {Path: "/w/app/e"}, {Path: "/w/app-2"}, {Path: "/x/y/z"}}, nil)
	want := plan{
		writable:  []string{"/w/app", "/w/app-2"},
		protected: []string{"/w/app-2", "/w/app/a/b/c", "/w/app/e", "/x/y/z"},
		unmovable: []string{"/w/app/a", "/w/app/a/b"},
	}
	if !reflect.DeepEqual(p, want) {
		t.Errorf("got %+v", p)
	}
}

func TestOnlyAutomountsThatWorkMayNeedCount(t *testing.T) {
	mounts := []mount{{path: "/", fileSystem: "ext4"}, {path: "/proc/sys/fs/binfmt_misc", fileSystem: "autofs"}, {path: "/boot", fileSystem: "autofs"}}
	if got := firstAutomount(mounts); got != "" {
		t.Errorf("got %q", got)
	}
	if got := firstAutomount(append(mounts, mount{path: "/home", fileSystem: "autofs"})); got != "/home" {
		t.Errorf("got %q", got)
	}
}

func TestIncludePatterns(t *testing.T) {
	config := "# Include no\r\nInclude a/*.conf b\r\n\tinclude=c\nIncludeNot d\nINCLUDE = \"e f\" ~/g\nHost include\nInclude"
	if got, want := includePatterns(config), []string{"a/*.conf", "b", "c", "e f", "~/g"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
