//go:build unix

package core

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode"
	"unicode/utf8"
)

func symlink(t *testing.T, target string, elem ...string) string {
	t.Helper()
	path := filepath.Join(elem...)
	must(t, os.Symlink(target, path))
	return path
}

func TestPolicyHoldsTargetsNotLinks(t *testing.T) {
	root, links := tempDir(t), tempDir(t)
	deep := mkdir(t, tempDir(t), "state", "deep")
	p, err := NewPolicy(symlink(t, root, links, "root"),
		Grant{Path: symlink(t, deep, links, "deep") + "/.."}, Grant{Path: symlink(t, os.DevNull, links, "null")})
	must(t, err)
	want := []Grant{{filepath.Dir(deep), KindDirectory, OriginFlag, ""}, {os.DevNull, KindDevice, OriginFlag, ""}}
	if p.Root() != root || !slices.Equal(p.Grants()[1:], want) {
		t.Errorf("got %+v; want %q and %+v", p, root, want)
	}
	for _, link := range []string{symlink(t, "missing", links, "dangling"), symlink(t, "loop", links, "loop")} {
		_, err := NewPolicy(root, Grant{Path: link})
		wantErr(t, link, err, ErrGrantUnresolvable)
	}
}

// NewPolicy only looks at these paths. Nothing is run or written under them.
func TestTooBroad(t *testing.T) {
	base, root := tempDir(t), tempDir(t)
	home, temp := mkdir(t, base, "users", "me"), mkdir(t, root, "scratch")
	t.Setenv("HOME", symlink(t, home, tempDir(t), "home"))
	t.Setenv("TMPDIR", temp)
	project := mkdir(t, home, "project")

	for _, path := range []string{
		"/", "/..", "/tmp", "/var/tmp", "/var", "/dev", temp,
		home, home + "/.", project + "/..", filepath.Dir(home), base, symlink(t, home, root, "h"),
	} {
		if _, err := os.Stat(path); err != nil {
			continue // a bare container may lack /var/tmp
		}
		_, err := NewPolicy(path)
		wantErr(t, path, err, ErrRootTooBroad)
		_, err = NewPolicy(root, Grant{Path: path})
		wantErr(t, path, err, ErrGrantTooBroad)
	}
	// root holds TMPDIR, as it does in every contained run.
	for _, path := range []string{root, project, mkdir(t, home+"2"), mkdir(t, temp, "job")} {
		_, err := NewPolicy(path, Grant{Path: path}, Grant{Path: touch(t, home, ".history")})
		wantErr(t, path, err, nil)
	}
}

func TestHomeIsKnownWithoutTheVariable(t *testing.T) {
	home := accountHome()
	if _, err := os.Stat(home); err != nil {
		t.Skip("/etc/passwd gives this user no home that exists")
	}
	for _, value := range []string{"", "relative", tempDir(t)} {
		t.Setenv("HOME", value)
		_, err := NewPolicy(home)
		wantErr(t, "HOME="+value, err, ErrRootTooBroad)
	}
}

func TestSharedMemoryIsAGrantButNoRoot(t *testing.T) {
	if _, err := os.Stat(sharedMemory); err != nil || os.TempDir() == sharedMemory {
		t.Skip("there is no /dev/shm, or it is TMPDIR")
	}
	_, err := NewPolicy(sharedMemory)
	wantErr(t, "root", err, ErrRootTooBroad)
	_, err = NewPolicy(tempDir(t), Grant{Path: sharedMemory})
	wantErr(t, "grant", err, nil)
}

func TestOddNamesWorkAndAreQuotedInErrors(t *testing.T) {
	for _, name := range []string{"a b", `"'`, "a\nb", "\x1b[2J", "\xff\xfe", "-rf", `a\b`, "%s", "é"} {
		root := filepath.Join(tempDir(t), name)
		err := os.Mkdir(root, 0o700)
		if errors.Is(err, syscall.EILSEQ) {
			continue // APFS takes only UTF-8
		}
		must(t, err)
		p, err := NewPolicy(root, Grant{Path: touch(t, root, name)})
		if err != nil || p.Root() != root || p.Grants()[1].Path != root+"/"+name {
			t.Errorf("%q: got %+v, %v", name, p, err)
		}
		wantPath(t, root, name, name)

		_, badRoot := NewPolicy(root + "/missing")
		_, badGrant := NewPolicy(root, Grant{Path: root + "/missing"})
		_, badGap := p.Accept(Gap(name))
		_, escapes := SecureProjectPath(root, "../x"+name)
		_, unresolvable := SecureProjectPath(root, name+"/x")
		_, notFound := LookPath("missing" + name)
		for i, err := range []error{badRoot, badGrant, badGap, escapes, unresolvable, notFound} {
			if err == nil || !utf8.ValidString(err.Error()) || strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Errorf("%q: error %d is %q", name, i, err)
			}
		}
	}
}
