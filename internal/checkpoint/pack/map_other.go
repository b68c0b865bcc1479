//go:build !linux && !darwin

package pack

import (
	"errors"
	"os"
)

func mapRange(*os.File, int64, int64) (data []byte, unmap func(), err error) {
	return nil, nil, errors.ErrUnsupported
}
