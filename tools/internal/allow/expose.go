package allow

import (
	"fmt"
	"path/filepath"

	"github.com/contain/contain/core"
	"github.com/contain/contain/internal/advice"
	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/plan"
)

// expose checks an item, and says what a run can do with it.
func (p *Project) expose(item Item) ([]string, error) {
	isMissing := item.list == config.ListWritePaths && fspath.IsMissing(item.value)
	if isMissing && !item.isDir {
		return nil, fmt.Errorf("%s does not exist, and no preset is named %q; create it first, or end it with a slash to have a directory made",
			item, filepath.Base(item.value))
	}
	planned, err := p.planWith(item)
	if err != nil {
		return nil, err
	}
	advisor := advice.New(p.env, planned.Policy)
	switch {
	case item.list == config.ListSockets:
		fix := advisor.Fix(core.Refusal{Op: core.OpConnect, Path: item.value})
		if fix.Flag() == "" {
			return nil, fmt.Errorf("%s cannot be allowed: %s", item, fix.Note)
		}
		return []string{"connect to " + p.short(item.value), "  " + fix.Note}, nil
	case item.list == config.ListPresets:
		return p.exposePreset(item.value, planned, advisor), nil
	case isMissing:
		p.toCreate = append(p.toCreate, item.value)
	}
	return p.exposePath(item.value, isMissing || fspath.IsDir(item.value), advisor), nil
}

func (p *Project) exposePath(path string, isDir bool, advisor *advice.Advisor) []string {
	line := "change " + p.short(path)
	if isDir {
		line = "change or delete everything in " + p.short(path)
	}
	if fspath.IsMissing(path) {
		line += ", which will be created"
	}
	if remark := advisor.RemarkOn(path); remark != "" {
		return []string{line, "  " + remark}
	}
	return []string{line}
}

func (p *Project) exposePreset(name string, planned plan.Plan, advisor *advice.Advisor) (lines []string) {
	for _, g := range planned.Grants {
		if g.From == name {
			lines = append(lines, p.exposePath(g.Path, g.Kind == core.KindDirectory, advisor)...)
		}
	}
	for _, service := range catalog.ClosedServices {
		if string(service.Preset) == name {
			lines = append(lines, "connect to "+service.Name, "  take care: it "+service.Does+", outside the run")
		}
	}
	if len(lines) == 0 {
		lines = []string{"use the preset " + name + ", which grants no path here today"}
	}
	return lines
}
