//go:build !linux && !darwin

package doctor

import "errors"

// Every run is refused on these systems, so there is nothing to try or to find.

func setXattr(string) error           { return errors.ErrUnsupported }
func setFlag(string) error            { return errors.ErrUnsupported }
func writable(string) bool            { return true }
func fileSystemWarning(string) string { return "" }
