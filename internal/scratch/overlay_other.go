//go:build !linux

package scratch

func canHoldOverlay(string) bool { return false }
