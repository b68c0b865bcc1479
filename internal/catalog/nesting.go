package catalog

import (
	"path/filepath"
	"slices"
)

// nestingTools start a Seatbelt sandbox of their own, which macOS refuses inside another.
var nestingTools = []struct {
	program     string
	subcommands []string // nil for all
	flag        string   // turns that sandbox off
}{
	{program: "swift", subcommands: []string{"build", "package", "run", "test"}, flag: "--disable-sandbox"},
	{program: "xcodebuild", flag: "-IDEPackageSupportDisableManifestSandbox=1"},
}

// NestingNotices warns of a tool whose own sandbox cannot start, since its error does not name the way out.
func NestingNotices(c Call) []string {
	args := c.Args[min(skipLaunchers(c.Args).index, len(c.Args)):]
	if c.OS != "darwin" || len(args) == 0 {
		return nil
	}
	for _, tool := range nestingTools {
		starts := filepath.Base(args[0]) == tool.program && (tool.subcommands == nil || len(args) > 1 && slices.Contains(tool.subcommands, args[1]))
		if starts && !slices.Contains(args, tool.flag) {
			return []string{tool.program + " reads Swift packages in a sandbox of its own, which cannot start inside this one; pass it " + tool.flag}
		}
	}
	return nil
}
