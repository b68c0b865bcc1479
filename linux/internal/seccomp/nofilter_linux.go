//go:build !amd64 && !arm64

package seccomp

var (
	metadataPart, truncatePart, watchPart []instruction
	syscallNames                          []string
)
