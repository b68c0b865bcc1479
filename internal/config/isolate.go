package config

import (
	"fmt"

	"github.com/contain/contain/core"
)

// ParseIsolation reads the values of --isolate, or of its config key. A kind
// that is not named is left open, for the profile to choose.
func ParseIsolation(names []string) (signals, sockets core.Mode, err error) {
	for _, name := range names {
		switch name {
		case "signals":
			signals = core.ModeRequire
		case "sockets":
			sockets = core.ModeRequire
		case "none":
			signals, sockets = core.ModeOff, core.ModeOff
		default:
			return "", "", fmt.Errorf("cannot isolate %q: choose from signals, sockets and none", name)
		}
	}
	return signals, sockets, nil
}
