//go:build !darwin

package darwin

// kernelPath lets the profile be built and tested away from macOS.
func kernelPath(path string) (string, error) { return path, nil }
