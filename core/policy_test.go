package core

import (
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestPolicyListsTheRootThenDistinctGrants(t *testing.T) {
	root, dir := tempDir(t), tempDir(t)
	file := touch(t, tempDir(t), "f")
	p, err := NewPolicy(root+string(filepath.Separator),
		Grant{Path: dir, Kind: KindFile, Origin: OriginBinding, Reason: "state"},
		Grant{Path: file, Kind: KindDirectory}, Grant{Path: dir, Reason: "again"}, Grant{Path: root})
	must(t, err)
	want := []Grant{
		{root, KindDirectory, OriginRoot, "the checkout"},
		{dir, KindDirectory, OriginBinding, "state"},
		{file, KindFile, OriginFlag, ""},
	}
	if p.Root() != root || p.Check() != nil || !slices.Equal(p.Grants(), want) {
		t.Errorf("got %+v; want %+v", p, want)
	}
	for path, want := range map[string]bool{
		root: true, filepath.Join(root, "a", "b"): true, filepath.Join(dir, "a"): true, file: true,
		root + "2": false, filepath.Dir(root): false, filepath.Join(file, "a"): false, filepath.Dir(file): false, "": false,
	} {
		if p.Covers(path) != want {
			t.Errorf("Covers(%q) = %v", path, !want)
		}
	}
}

func TestBadPathsAreRefusedByName(t *testing.T) {
	root := tempDir(t)
	file, missing := touch(t, root, "f"), filepath.Join(root, "missing")
	check := func(path string, want error, p Policy, err error) {
		t.Helper()
		wantErr(t, path, err, want)
		if p.Check() == nil || !strings.Contains(err.Error(), strconv.Quote(path)) {
			t.Errorf("%q: got %+v and %v; want no policy, and the path named", path, p, err)
		}
	}
	for path, want := range map[string]error{
		"": ErrRootNotAbsolute, ".": ErrRootNotAbsolute, "~/src": ErrRootNotAbsolute,
		file: ErrRootNotDirectory, missing: ErrRootNotDirectory, root + "\x00": ErrRootNotDirectory,
	} {
		p, err := NewPolicy(path)
		check(path, want, p, err)
	}
	for path, want := range map[string]error{
		"": ErrGrantNotAbsolute, "f": ErrGrantNotAbsolute,
		missing: ErrGrantUnresolvable, filepath.Join(file, "x"): ErrGrantUnresolvable,
	} {
		p, err := NewPolicy(root, Grant{Path: path})
		check(path, want, p, err)
	}
}

func TestGrantLimit(t *testing.T) {
	root := tempDir(t)
	_, err := NewPolicy(root, slices.Repeat([]Grant{{Path: root}}, MaxGrants)...)
	must(t, err)
	// These grants are invalid too, which shows that the count is checked before any is resolved.
	_, err = NewPolicy(root, make([]Grant, MaxGrants+1)...)
	if !errors.Is(err, ErrTooManyGrants) || !strings.Contains(err.Error(), strconv.Itoa(MaxGrants)) {
		t.Errorf("got %v; want the limit", err)
	}
}

func TestZeroPolicyGrantsNothing(t *testing.T) {
	var p Policy
	wantErr(t, "Check", p.Check(), ErrZeroPolicy)
	accepted, err := p.Accept(GapMetadata)
	wantErr(t, "Accept", err, ErrZeroPolicy)
	wantErr(t, "Check after Accept", accepted.Check(), ErrZeroPolicy)
	if p.Root() != "" || len(p.Grants()) != 0 || p.Covers("") || p.Covers(tempDir(t)) {
		t.Error("the zero policy covers something")
	}
}

func TestPolicyIsImmutable(t *testing.T) {
	root, dir := tempDir(t), tempDir(t)
	build := func(grants []Grant, gaps []Gap) Policy {
		p, err := NewPolicy(root, grants...)
		must(t, err)
		// A repeated gap leaves spare capacity, which a later Accept must not share.
		p, err = p.Accept(gaps...)
		must(t, err)
		return p
	}
	grants, gaps := []Grant{{Path: dir}}, []Gap{GapTruncate, GapTruncate}
	want, p := build(slices.Clone(grants), slices.Clone(gaps)), build(grants, gaps)
	if grants[0] != (Grant{Path: dir}) {
		t.Errorf("NewPolicy changed its argument to %+v", grants[0])
	}

	grants[0].Path, gaps[0] = "/", GapMetadata
	p.Grants()[0].Path, p.AcceptedGaps()[0] = "/", GapMetadata
	_, err := p.Accept(GapMetadata)
	must(t, err)
	if !reflect.DeepEqual(p, want) {
		t.Errorf("got %+v; want %+v", p, want)
	}
}

func TestGaps(t *testing.T) {
	p, err := NewPolicy(tempDir(t))
	must(t, err)
	if len(p.AcceptedGaps()) != 0 {
		t.Errorf("a new policy accepts %q", p.AcceptedGaps())
	}
	for _, gap := range []Gap{"", "Metadata", "all", "metadata,truncate"} {
		refused, err := p.Accept(GapTruncate, gap)
		wantErr(t, string(gap), err, ErrUnknownGap)
		wantErr(t, string(gap), refused.Check(), ErrZeroPolicy)
	}
	for _, gap := range []Gap{GapTruncate, GapMetadata, GapTruncate} {
		p, err = p.Accept(gap)
		must(t, err)
	}
	if got := p.AcceptedGaps(); !slices.Equal(got, []Gap{GapMetadata, GapTruncate}) {
		t.Errorf("accepted %q", got)
	}

	err = &GapError{Gap: GapTruncate, Cause: "an old kernel"}
	wantErr(t, "GapError", err, ErrContainmentUnavailable)
	if text := err.Error(); !strings.Contains(text, "an old kernel") || !strings.Contains(text, "--accept-gap truncate") {
		t.Errorf("%q lacks the cause or the fix", text)
	}
}
