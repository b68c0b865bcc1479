//go:build !linux && !darwin

package hardlink

import "context"

// Detach does nothing, since no contained command runs on this system.
func Detach(context.Context, Places, func(string)) (Result, error) { return Result{}, nil }

// Find finds nothing, for the same reason.
func Find(Places, func(string)) []string { return nil }
