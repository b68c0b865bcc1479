//go:build unix && !linux

package why

import "errors"

func createNameless(string) error { return errors.ErrUnsupported }
