package why

import "golang.org/x/sys/unix"

// createNameless makes a file that has no name in dir, so no watcher or listing sees it.
func createNameless(dir string) error {
	fd, err := unix.Open(dir, unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	return unix.Close(fd)
}
