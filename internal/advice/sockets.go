package advice

import (
	"path/filepath"
	"strings"

	"github.com/contain/contain/internal/catalog"
)

// fixSocket handles a refused connection.
func (a *Advisor) fixSocket(path string) Fix {
	if strings.HasPrefix(path, "@") {
		return Fix{Socket: path, Note: "take care: this opens every socket that has no path"}
	}
	if !filepath.IsAbs(path) {
		return Fix{Note: "the socket could not be inspected"}
	}
	if a.layout.RiskOf(path) == catalog.ServesDaemon {
		return Fix{Note: string(catalog.ServesDaemon) + "; run the program without its daemon"}
	}
	service, known := catalog.ClosedServiceAt(catalog.Site{Env: a.env, Root: a.policy.Root()}, path)
	if !known {
		return Fix{Socket: path, Note: "take care: what its server does for the command happens outside the run"}
	}
	note := "take care: " + service.Name + " " + service.Does + ", outside the run"
	if service.Preset != "" {
		return Fix{Preset: service.Preset, Note: note}
	}
	return Fix{Socket: path, Note: note}
}
