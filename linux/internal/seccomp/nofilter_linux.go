//go:build !amd64 && !arm64

package seccomp

var (
	parts          []part
	nativeSyscalls []nativeSyscall
)
