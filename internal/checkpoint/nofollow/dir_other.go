//go:build !linux && !darwin

package nofollow

import "errors"

// Reach fails: checkpoints need Linux or macOS.
func Reach(string) (Dir, error) { return nil, errors.ErrUnsupported }

// MakeAll fails: checkpoints need Linux or macOS.
func MakeAll(string) error { return errors.ErrUnsupported }
