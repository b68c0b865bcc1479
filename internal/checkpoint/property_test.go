//go:build linux || darwin

package checkpoint

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/contain/contain/internal/fspath"
)

var seeds = flag.Int("seeds", usualSeeds(), "how many random cases each property test tries")

func usualSeeds() int {
	if os.Getenv("CONTAIN_TEST_FULL") != "" {
		return 60
	}
	return 8
}

var oddNames = []string{
	"a", "b", "c", "d", "src", "a b", "-rf", "new\nline", "\x1b[31m", "quo'te\"", "é", "*", "index", ".hidden",
	strings.Repeat("n", 255),
}

// A vandal makes random changes to a world's checkout.
type vandal struct {
	world
	*rand.Rand
	// locks lets it make files unreadable, which a first save would leave out.
	locks bool
	// isBeyondRepair says that it has spoilt a git object which the run itself had made. That
	// was never saved, so git's logs, which stay, name a commit that cannot be read.
	isBeyondRepair bool
}

func newVandal(t *testing.T, seed int) *vandal {
	return &vandal{world: newWorld(t), Rand: rand.New(rand.NewPCG(uint64(seed), 15))}
}

func pick[T any](v *vandal, from ...T) T { return from[v.IntN(len(from))] }

// entries lists the real directories of the checkout, and all that they hold.
func (v *vandal) entries(inGit bool) (dirs, all []string) {
	dirs = []string{v.Root}
	if granted := v.Out + "/granted"; fspath.IsDir(granted) {
		dirs = append(dirs, granted)
	}
	for i := 0; i < len(dirs); i++ {
		list, _ := os.ReadDir(dirs[i]) // it may be locked
		for _, e := range list {
			if e.Name() == ".git" && !inGit {
				continue
			}
			all = append(all, dirs[i]+"/"+e.Name())
			if e.IsDir() {
				dirs = append(dirs, dirs[i]+"/"+e.Name())
			}
		}
	}
	return dirs, all
}

func (v *vandal) contents() []byte {
	data := make([]byte, pick(v, 0, 1, 7, 7, 7, 100, 100, 5000, 5000, 70_000, 128<<10+1, 1<<20+1))
	for i := 0; i < len(data); i += 1 + i/64 {
		data[i] = byte(v.Uint32())
	}
	return data
}

// changeFile makes one change. Many fail, as they would for a command, and that
// does not matter. None goes through a symlink.
func (v *vandal) changeFile(inGit bool) {
	dirs, all := v.entries(inGit)
	fresh := pick(v, dirs...) + "/" + pick(v, oddNames...)
	old := pick(v, append(all, fresh)...)
	info, err := os.Lstat(old)
	isFile, isDir := err == nil && info.Mode().IsRegular(), err == nil && info.IsDir()
	create := func(path string) {
		_ = fspath.RemoveAll(path)
		switch v.IntN(6) {
		case 0, 1:
			_ = os.Mkdir(path, 0o755)
		case 2:
			_ = os.Symlink(pick(v, v.Out, v.Out+"/f", "..", "a", "nowhere"), path)
		default:
			f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, pick[os.FileMode](v, 0o644, 0o755, 0o600))
			if err == nil {
				// Some begin with a hole, or end with one.
				_, _ = f.WriteAt(v.contents(), pick[int64](v, 0, 0, 0, 0, 0, 200_000))
				if v.IntN(8) == 0 {
					_ = f.Truncate(v.Int64N(2 << 20))
				}
				f.Close()
			}
		}
	}
	switch choice := v.IntN(12); {
	case choice == 0:
		_ = fspath.RemoveAll(old)
	case choice == 1:
		_ = os.Rename(old, fresh)
	case choice == 2:
		create(old)
	case choice == 3 && isFile:
		_ = os.WriteFile(old, v.contents(), 0o644)
	case choice == 4 && isFile:
		// The same size and the same time, as a tool that hides its edits leaves.
		_ = os.WriteFile(old, slices.Repeat([]byte{byte(v.Uint32())}, int(info.Size())), 0o644)
		_ = os.Chtimes(old, info.ModTime(), info.ModTime())
	case choice == 7 && isFile:
		if f, err := os.OpenFile(old, os.O_WRONLY, 0); err == nil {
			_, _ = f.WriteAt([]byte("edit"), v.Int64N(info.Size()+1))
			f.Close()
		}
	case choice == 5 && isFile:
		_ = os.Link(old, fresh)
	case choice == 6 && (isFile || isDir):
		modes := []os.FileMode{0o755, 0o700, 0o555, 0o775 | os.ModeSetgid}
		if v.locks {
			modes = append(modes, 0, 0o200)
		}
		_ = os.Chmod(old, pick(v, modes...))
	default:
		create(fresh)
	}
}

var gitWork = []string{
	"git add -A; git commit -qm work", "git add -A; git commit -qm more", "git add -A", "git stash -u", "git stash", "git tag -a -m t t$N",
	"git checkout -b topic/$N", "git branch b$N", "git gc", "git pack-refs --all", "git update-index --split-index", "git update-index --index-version 4",
	"git init nested$N; cd nested$N; echo n >n; git add n; git commit -m n", "git submodule add $O/library sub$N",
}

var gitDamage = []string{
	"rm -rf .git", "rm -rf .git; git init", "git clean -ffdx", "git reset --hard HEAD~", "git reset --hard", "git stash clear", "git commit --amend -m other",
	"git checkout --orphan o$N; git commit -m o", "git reflog expire --expire=now --all; git gc --prune=now", "git checkout --detach; git branch -D main",
	"git config core.fsmonitor false", "git submodule deinit -f --all", "git rm -rf .", "find . -mindepth 1 -delete",
}

func (v *vandal) git(scripts []string) {
	// A damaged .git could send git anywhere.
	info, err := os.Lstat(v.Root + "/.git")
	if err == nil && info.IsDir() {
		script := fmt.Sprintf("N=%d; %s", v.IntN(100), pick(v, scripts...))
		v.Log(script, v.shell(script).Run())
	}
}

// build makes a random tree, and mostly a random repository around it.
func (v *vandal) build() (isRepo bool) {
	v.Write("$O/f", "outside\n")
	v.Write("$O/granted/f", "granted\n")
	v.Write("$R/data/rows", "ignored\n")
	isRepo = v.IntN(5) > 0
	if isRepo {
		v.sh(`git init -q -b main $O/library; git -C $O/library commit -q --allow-empty -m library
			git init -q -b main; printf '.env\n!.env/\ndata/\nc\n' >.gitignore; git add .; git commit -qm first`)
		v.sh(`echo secret >.env; echo pins >Cargo.lock`)
	}
	for range 6 {
		for range 8 {
			v.changeFile(false)
		}
		v.git(gitWork)
	}
	return isRepo
}

func (v *vandal) damage() {
	v.locks = true
	old := v.objects()
	for range v.IntN(4) {
		v.changeFile(false)
		v.git(pick(v, gitWork, gitDamage, gitDamage))
	}
	made := v.objects()
	for range 1 + v.IntN(15) {
		v.changeFile(v.IntN(3) == 0)
	}
	left := v.objects()
	for path, state := range made {
		v.isBeyondRepair = v.isBeyondRepair || old[path] == "" && left[path] != state
	}
}

// objects is the picture of the files that hold git's objects.
func (v *vandal) objects() picture {
	all := v.picture(v.Root)
	maps.DeleteFunc(all, func(path, state string) bool { return !strings.Contains(path, "/objects/") || state[0] != '-' })
	return all
}

const (
	gitState   = "git for-each-ref; git stash list; git ls-files --stage | cksum"
	gitSummary = "git fsck --full --strict --no-dangling 2>/dev/null; " + gitState
)

// expectRepository compares the repository with its gitSummary from before the run.
func (v *vandal) expectRepository(summary string) {
	v.Helper()
	if v.isBeyondRepair {
		v.expect("git fsck --connectivity-only --no-reflogs --no-dangling 2>/dev/null; "+gitState, summary)
	} else {
		v.expect(gitSummary, summary)
	}
}

// removeNewRepositories deletes those that an undo has left, and fails if it left anything else.
func (v *vandal) removeNewRepositories(outcome Outcome) (removed bool) {
	v.Helper()
	for _, left := range outcome.Plan.Left {
		if strings.Contains(left.Why, "the run made this repository") {
			removed = true
			v.Must(fspath.RemoveAll(left.Path))
		}
	}
	if len(outcome.Failures) > 0 || (len(outcome.Plan.Left) > 0 && !removed) {
		v.Fatalf("failures: %v; left alone: %+v", outcome.Failures, outcome.Plan.Left)
	}
	return removed
}

// undoAll undoes a run, and what its new repositories kept in place.
func (v *vandal) undoAll(id string) (undoID string, tookTwo bool) {
	v.Helper()
	outcome, err := v.tryUndo(id)
	v.Must(err)
	if tookTwo = v.removeNewRepositories(outcome); tookTwo {
		outcome, err = v.tryUndo(id, "--force")
		v.Must(err)
		v.removeNewRepositories(outcome)
	}
	return outcome.ID, tookTwo
}

func TestUndoRestoresRandomDamage(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			v := newVandal(t, seed)
			isRepo, summary := v.build(), ""
			if isRepo {
				summary = v.sh(gitSummary)
			}
			before, outside := v.picture(v.Root), v.picture(v.Out)
			run := v.save()
			v.damage()
			damaged, damagedOutside := v.picture(v.Root), v.picture(v.Out)
			if v.IntN(4) == 0 {
				run.Release() // as if the wrapper had been killed
			} else {
				v.finish(run)
			}

			undoID, tookTwo := v.undoAll(run.ID)
			v.expectPicture(v.Root, before)
			v.expectPicture(v.Out, outside)
			if isRepo {
				v.expectRepository(summary)
			}
			if again, err := v.tryUndo(run.ID); err != nil || again.ID != "" {
				t.Errorf("a second undo found something to do: %+v, %v", again.Plan, err)
			}
			if undoID == "" || tookTwo || v.isBeyondRepair {
				return
			}
			// An undo of the undo would leave the repositories that it brought back.
			if _, left := v.undo(undoID); left == "" {
				v.expectPicture(v.Root, damaged)
				v.expectPicture(v.Out, damagedOutside)
			}
		})
	}
}
