//go:build !linux && !darwin

package nofollow

import (
	"errors"
	"os"
)

// Reach fails: checkpoints need Linux or macOS.
func Reach(string) (Dir, error) { return nil, errors.ErrUnsupported }

// MakeAll fails: checkpoints need Linux or macOS.
func MakeAll(string) error { return errors.ErrUnsupported }

// Identify fails: checkpoints need Linux or macOS.
func Identify(string) (identity string, stat Stat, err error) {
	return "", Stat{}, errors.ErrUnsupported
}

// FixIdentity does nothing.
func FixIdentity(*os.File) {}
