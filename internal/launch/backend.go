package launch

import "github.com/contain/contain/linux"

// MaybeRunHelper is [linux.MaybeRunHelper], which runs the supervisor on macOS too.
func MaybeRunHelper(argv []string) (bool, error) { return linux.MaybeRunHelper(argv) }
