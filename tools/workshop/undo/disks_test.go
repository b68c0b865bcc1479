//go:build undo && linux

package undo

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func (w *world) asRoot(argv ...string) string {
	w.Helper()
	if os.Geteuid() != 0 {
		w.skip("mounting a disk needs root")
	}
	w.need(argv[0])
	output, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
	if err != nil {
		w.Fatalf("set-up: %q: %v\n%s", argv, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (w *world) mount(dir string, args ...string) {
	w.Helper()
	w.asRoot(append(append([]string{"mount"}, args...), dir)...)
	w.Cleanup(func() { w.must(unix.Unmount(dir, unix.MNT_DETACH)) })
}

// moveToDisk puts the whole world, checkout and store alike, on a new disk.
func (w *world) moveToDisk(mountArgs ...string) {
	w.Helper()
	w.mount(w.top, mountArgs...)
	w.give(w.top)
	w.in(".").sh(`chmod 700 .; mkdir home app out tmp`)
}

func tmpfs(size int64) []string {
	return []string{"-t", "tmpfs", "-o", fmt.Sprint("mode=755,size=", size), "tmpfs"}
}

// loopDisk formats a sparse file and returns its device.
func (w *world) loopDisk(size, mkfs string) string {
	w.Helper()
	image := w.top + "/image"
	w.asRoot("truncate", "-s", size, image)
	w.asRoot(mkfs, image)
	device := w.asRoot("losetup", "--find", "--show", image)
	w.Cleanup(func() { w.asRoot("losetup", "--detach", device) })
	return device
}

func (w *world) usedBytes() int64 {
	w.sh(`sync -f .`)
	var disk unix.Statfs_t
	w.must(unix.Statfs(w.cwd, &disk))
	return int64(disk.Blocks-disk.Bfree) * disk.Bsize
}

func TestUndoOnAFullDiskWorksOrSaysHowMuchRoomItNeeds(t *testing.T) {
	const size, damage = 48 * megabyte, "rm data; echo two >README\n"
	for name, c := range map[string]struct{ inside, afterwards string }{
		"filled after the run":       {damage, `! cat /dev/zero >"$OUT/filler"`},
		"filled by a runaway log":    {damage + `yes >log || true`, `test -s log`},
		"filled with unique content": {damage + `cat /dev/urandom >log || true`, `test -s log`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.moveToDisk(tmpfs(size)...)
			w.sh(initRepository + `head -c 1000000 /dev/urandom >data`)
			before := w.files(".")
			w.launch(c.inside, "dev")
			w.sh(c.afterwards)
			w.sh(`test ! -e data; cat /dev/zero >>"$OUT/filler" || true`)
			damaged := w.files(".")

			r := w.undo()
			if r.status == refused {
				w.expectSame(damaged)
				room := largestSize(r.stderr)
				if room == 0 {
					w.Fatalf("want an amount of room to be named, but %v", r)
				}
				// A tenth more, since the amount may have been rounded down.
				w.asRoot("mount", "-o", fmt.Sprint("remount,size=", size+room+room/10), w.top)
				w.Logf("made the room that this asked for: %s", r.stderr)
				r = w.undo()
			}
			if r.status == someLeft {
				// The log is too large to be saved before it is removed.
				w.expectNamed(r, "log: it cannot be saved first")
				r = w.undo("--force", w.runs()[1].ID)
			}
			w.expectStatus(r, allUndone)
			w.expectSame(before)
		})
	}
}

// largestSize finds amounts such as "1.5 MB" in a message.
func largestSize(message string) (largest int64) {
	units := map[string]float64{"": 1, "k": 1 << 10, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
	for _, match := range regexp.MustCompile(`\b(\d+(?:\.\d+)?) ?([kKMG]?)(?:i?B|bytes)\b`).FindAllStringSubmatch(message, -1) {
		number, _ := strconv.ParseFloat(match[1], 64)
		largest = max(largest, int64(number*units[match[2]]))
	}
	return largest
}

func TestARunIsRefusedWhenTheStoreCannotBeWritten(t *testing.T) {
	for name, spoil := range map[string]func(*world, string){
		"full":      func(w *world, dir string) { w.sh(`! cat /dev/zero >` + dir + `/filler`) },
		"read-only": func(w *world, dir string) { w.asRoot("mount", "-o", "remount,bind,ro", dir) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			state := w.sh(`mkdir -p "$XDG_STATE_HOME"; echo "$XDG_STATE_HOME"`)
			w.mount(state, tmpfs(16*megabyte)...)
			w.give(state)
			w.dev(`true`)
			w.sh(`head -c 3000000 /dev/urandom >data`)
			spoil(w, state)
			w.expectRefusal()
		})
	}
}

func TestARenameOfCaseAloneIsUndoneOnACaseInsensitiveDisk(t *testing.T) {
	for name, script := range map[string]string{
		"a file":             `mv a A`,
		"to lower case":      `mv Makefile makefile`,
		"a file, then edits": `mv a A; echo more >>A`,
		"a directory":        `mv src moved; mv moved SRC`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			// Through FUSE, since many kernels are built without case folding.
			w.need("mount.exfat-fuse")
			w.mount(w.cwd, "-t", "exfat-fuse", "-o", fmt.Sprintf("uid=%d,gid=%[1]d,umask=022", nobody), w.loopDisk("16M", "mkfs.exfat"))
			w.sh(`echo one >a; echo all: >Makefile; mkdir src; echo two >src/b; test -e A`)
			before := w.files(".")
			w.dev(script)
			w.requireChanged(before)
			w.expectUndone(before)
		})
	}
}

func TestLargeFilesAreClonedWhereTheDiskCan(t *testing.T) {
	w := newWorld(t)
	w.moveToDisk("-t", "xfs", w.loopDisk("1G", "mkfs.xfs"))
	w.sh(`head -c 64000000 /dev/urandom >weights; cp --reflink=always weights "$OUT/control"`)
	before, used := w.files("."), w.usedBytes()
	w.dev(`printf changed | dd of=weights bs=1 seek=5000000 conv=notrunc status=none`)
	if grown := w.usedBytes() - used; grown > 16*megabyte {
		w.Errorf("saving a file of 64 MB took %d bytes of the disk", grown)
	}
	w.expectUndone(before)

	// The saved copy must not depend on the file that it was cloned from.
	w.dev(`rm weights`)
	w.sh(`rm "$OUT/control"`)
	w.expectUndone(before)
}

func TestAChangeThroughASharedMappingIsSaved(t *testing.T) {
	for name, c := range map[string]struct{ closeFile, unmapEarly bool }{
		"while the file is open":            {},
		"while only the mapping is left":    {closeFile: true},
		"unmapped since the previous check": {closeFile: true, unmapEarly: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			// On a real disk, write-back could make the next write set the times after all.
			w.mount(w.cwd, tmpfs(megabyte)...)
			w.give(w.cwd)
			w.sh(`printf 000 >counter`)
			file, err := os.OpenFile(w.path("counter"), os.O_RDWR, 0)
			w.must(err)
			defer file.Close()
			mapping, err := unix.Mmap(int(file.Fd()), 0, 3, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
			w.must(err)
			if c.closeFile {
				w.must(file.Close())
			}
			copy(mapping, "old")
			stamp := w.stat("counter").Ctim
			// A file that changed just now is read again in any case.
			time.Sleep(time.Until(time.Unix(stamp.Unix()).Add(3 * time.Second)))
			w.dev(`true`)

			copy(mapping, "new")
			if w.stat("counter").Ctim != stamp {
				w.Fatal("set-up: the write changed the file's times")
			}
			if c.unmapEarly {
				w.must(unix.Munmap(mapping))
			} else {
				defer func() { w.must(unix.Munmap(mapping)) }()
			}
			w.dev(`rm counter`)
			w.expectStatus(w.undo(), allUndone)
			w.expectOutput(`cat counter`, "new")
		})
	}
}
