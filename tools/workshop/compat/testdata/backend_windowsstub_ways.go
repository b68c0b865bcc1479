package windowsstub

import (
	"testing"

	"github.com/contain/contain/core"
)

const runsPlainPolicies = false

func waysToUse(*testing.T) map[string]func(core.Policy) error {
	return map[string]func(core.Policy) error{
		"Probe": func(p core.Policy) error { _, err := Backend{}.Probe(p); return err },
		"Wrap":  func(p core.Policy) error { _, _, err := Backend{}.Wrap(p, "true", nil); return err },
	}
}
