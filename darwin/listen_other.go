//go:build !unix

package darwin

import "errors"

// start is never reached: the backend has refused by then.
func (l *listener) start() error { return errors.ErrUnsupported }
