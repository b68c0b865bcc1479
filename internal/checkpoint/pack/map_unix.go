//go:build linux || darwin

package pack

import (
	"os"

	"golang.org/x/sys/unix"
)

func mapRange(file *os.File, offset, length int64) (data []byte, unmap func(), err error) {
	lead := offset % int64(os.Getpagesize())
	mapping, err := unix.Mmap(int(file.Fd()), offset-lead, int(lead+length), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return nil, nil, err
	}
	return mapping[lead:], func() { _ = unix.Munmap(mapping) }, nil
}
