package darwin

import (
	"testing"

	"github.com/contain/contain/core"
)

const runsPlainPolicies = true

// Off macOS the backend refuses everything, so this uses the release's stand-in for sandbox-exec.
func waysToUse(t *testing.T) map[string]func(core.Policy) error {
	s := standIn(t, enforces)
	return map[string]func(core.Policy) error{
		"Probe": func(p core.Policy) error { _, err := s.probe(p); return err },
		"Wrap":  func(p core.Policy) error { _, _, err := s.wrap(p, "", "true", nil); return err },
	}
}
