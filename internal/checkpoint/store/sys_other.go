//go:build !linux && !darwin

package store

import (
	"errors"
	"os"
)

func flock(*os.File, lockKind) error { return errors.ErrUnsupported }

func unlock(*os.File) {}

func checkOwner(string) error { return errors.ErrUnsupported }

func freeBytes(string) int64 { return 0 }
