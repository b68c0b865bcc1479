//go:build !unix

package why

// No run is contained on these systems, so nothing is refused.

func mayChange(string) bool       { return true }
func isInPrivateTemp(string) bool { return false }

func mayConnect(string) bool { return false }
