//go:build !linux && !darwin

package launch

import "errors"

// awaitExit cannot wait without reaping here, so the end is known only from cmd.Wait.
func awaitExit(int) error { return errors.ErrUnsupported }

func hasChildren() bool { return false }
