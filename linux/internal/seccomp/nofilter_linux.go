//go:build !amd64 && !arm64

package seccomp

var (
	metadataPart, truncatePart, watchPart, watchMetadataPart, mountsPart []instruction
	syscallNames                                                         []string
)
