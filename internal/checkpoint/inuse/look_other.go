//go:build !linux && !darwin

package inuse

func (*Users) look() {}
