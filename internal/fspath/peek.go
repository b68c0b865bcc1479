package fspath

import (
	"bytes"
	"io"
	"os"
	"syscall"
)

const maxPeekBytes = 1 << 20

// Peek returns the first MiB of another program's file, or nil. A provider may
// have put anything there, so it never waits on a FIFO or reads a device.
func Peek(path string) []byte {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(f, maxPeekBytes))
	return data
}

// PeekSetting returns the last value of key in a file of key=value lines.
func PeekSetting(file, key string) (value string) {
	for line := range bytes.Lines(bytes.TrimPrefix(Peek(file), []byte("\ufeff"))) {
		if k, v, ok := bytes.Cut(line, []byte("=")); ok && string(bytes.TrimSpace(k)) == key {
			value = string(bytes.TrimSpace(v))
		}
	}
	return value
}
