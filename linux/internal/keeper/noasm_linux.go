//go:build !amd64 && !arm64

package keeper

// Run is not called on these architectures, which have no guard.

func handlerAddress() uintptr { panic("keeper: unsupported architecture") }

func vfork(uintptr, *int32) int { panic("keeper: unsupported architecture") }
