package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/contain/contain/internal/checkpoint/gitfile"
	"github.com/contain/contain/internal/checkpoint/gitstate"
	"github.com/contain/contain/internal/checkpoint/nofollow"
)

const (
	maxRefsFile = 512 << 20
	// lockPatience is well above the time for which git itself waits for a lock.
	lockPatience = 3 * time.Second
)

// updateRef moves a ref by git's own rules, so that it is safe beside a git that
// works in another worktree: it takes the lock, checks the value, and renames.
func (a *applier) updateRef(u refUpdate) error {
	if u.inTables {
		return a.updateTables(u)
	}
	file := u.GitDir + "/" + u.Name
	err := nofollow.MakeAll(filepath.Dir(file))
	if err != nil {
		return err
	}
	lock, err := a.lock(file, u)
	if err != nil {
		return err
	}
	defer lock.release()
	value := readRef(u.GitDir, u.Name)
	if value == u.New {
		return nil
	}
	if value != u.Old && value != "" {
		return errChangedMeanwhile
	}
	if u.New != "" {
		_ = lock.dir.RemoveDir(lock.name) // deleted refs may have left an empty one
		return lock.commit([]byte(u.New + "\n"))
	}
	err = a.unpack(u)
	if err != nil {
		return err
	}
	err = lock.dir.Remove(lock.name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// readRef returns a ref's present value, or "".
func readRef(gitDir, name string) string {
	data, err := nofollow.ReadPath(gitDir+"/"+name, maxRefsFile)
	if err == nil {
		return cmp.Or(gitfile.ParseLooseRef(data), gitstate.Unreadable)
	}
	packed := gitfile.Refs{}
	data, _ = nofollow.ReadPath(gitDir+"/packed-refs", maxRefsFile)
	_ = packed.AddPacked(data) // as when the plan was made, the sound lines count
	return packed[name]
}

// unpack takes a ref out of packed-refs.
func (a *applier) unpack(u refUpdate) error {
	lock, err := a.lock(u.GitDir+"/packed-refs", u)
	if err != nil {
		return err
	}
	defer lock.release()
	data, err := nofollow.ReadFile(lock.dir, lock.name, maxRefsFile)
	if err != nil && !nofollow.IsGone(err) {
		return err
	}
	without := gitfile.WithoutPacked(data, u.Name)
	if len(without) == len(data) {
		return nil
	}
	return lock.commit(without)
}

func (a *applier) updateTables(u refUpdate) error {
	lock, err := a.lock(u.GitDir+"/reftable/"+gitfile.TablesList, u)
	if err != nil {
		return err
	}
	defer lock.release()
	read := func(name string) ([]byte, error) { return nofollow.ReadFile(lock.dir, name, maxRefsFile) }
	stack, err := gitfile.ReadReftable(read)
	if err != nil {
		return err
	}
	if stack.Refs[u.Name] != u.Old {
		return errChangedMeanwhile
	}
	name, table, err := stack.NextTable(u.Name, u.New, u.logChange)
	if err != nil {
		return err
	}
	list, err := read(gitfile.TablesList)
	if err != nil {
		return err
	}
	err = writeNew(lock.dir, name, u.like, func(w io.Writer) error {
		_, err := w.Write(table)
		return err
	})
	if err != nil {
		return err
	}
	return lock.commit(append(list, name+"\n"...))
}

// A gitLock is git's lock on a file: another file of that name with ".lock"
// added, which takes the new contents and is then renamed.
type gitLock struct {
	dir       nofollow.Dir
	name      string
	file      nofollow.File
	committed bool
}

func (a *applier) lock(path string, u refUpdate) (*gitLock, error) {
	dir, err := nofollow.Reach(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	l := &gitLock{dir: dir, name: filepath.Base(path)}
	l.file, err = a.createLock(dir, l.name+".lock", u.breaksLock)
	if err != nil {
		dir.Close()
		return nil, err
	}
	giveToOwner(dir, l.name+".lock", u.like)
	_ = l.file.Chmod(cmp.Or(u.like.Mode, 0o644)) // it works for its owner in any case
	return l, nil
}

func (a *applier) createLock(dir nofollow.Dir, name string, mayBreak bool) (nofollow.File, error) {
	first, _ := dir.Stat(name)
	for began := time.Now(); time.Since(began) < lockPatience && a.ctx.Err() == nil; {
		file, err := dir.Create(name)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		time.Sleep(10 * time.Millisecond)
	}
	last, _ := dir.Stat(name)
	if !mayBreak || last != first || a.ctx.Err() != nil {
		return nil, fmt.Errorf("git holds its lock, %s; if no git is running, remove that file", name)
	}
	_ = dir.Remove(name) // if this matters, Create fails
	return dir.Create(name)
}

func (l *gitLock) commit(contents []byte) error {
	_, err := l.file.Write(contents)
	if err != nil {
		return err
	}
	err = l.dir.Rename(l.name+".lock", l.name)
	l.committed = err == nil
	return err
}

func (l *gitLock) release() {
	l.file.Close()
	if !l.committed {
		_ = l.dir.Remove(l.name + ".lock") // git names a lock that stays
	}
	l.dir.Close()
}
