//go:build linux || darwin

package nofollow

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// ReadAttributes returns those of an open file that this user can read.
func ReadAttributes(fd int) (all Attributes) {
	list, _ := readSized(func(buffer []byte) (int, error) { return unix.Flistxattr(fd, buffer) })
	for name := range strings.FieldsFuncSeq(string(list), func(r rune) bool { return r == 0 }) {
		value, err := readSized(func(buffer []byte) (int, error) { return unix.Fgetxattr(fd, name, buffer) })
		if err != nil {
			continue // it has gone, or is the system's
		}
		if all == nil {
			all = Attributes{}
		}
		all[name] = string(value)
	}
	return all
}

// readSized makes a call that tells the size of its answer if it gets no buffer.
func readSized(read func([]byte) (int, error)) ([]byte, error) {
	length, err := read(nil)
	if err != nil || length == 0 {
		return nil, err
	}
	buffer := make([]byte, length)
	if length, err = read(buffer); err != nil {
		return nil, err
	}
	return buffer[:length], nil
}

// ChangeAttributes takes an open file from the attributes that it has to those that it
// should have. It passes over any that are the system's to set, as a security label is.
func ChangeAttributes(fd int, from, to Attributes) (failure error) {
	note := func(err error) {
		if failure == nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, errors.ErrUnsupported) {
			failure = err
		}
	}
	for name := range from {
		if _, stays := to[name]; !stays {
			note(unix.Fremovexattr(fd, name))
		}
	}
	// In this order, those called user.* come before an ACL that could forbid them.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(to))) {
		note(unix.Fsetxattr(fd, name, []byte(to[name]), 0))
	}
	return failure
}

func (f file) Attributes() Attributes      { return ReadAttributes(int(f)) }
func (d directory) Attributes() Attributes { return ReadAttributes(int(d)) }

func (f file) ChangeAttributes(from, to Attributes) error { return ChangeAttributes(int(f), from, to) }

func (d directory) ChangeAttributes(from, to Attributes) error {
	return ChangeAttributes(int(d), from, to)
}
