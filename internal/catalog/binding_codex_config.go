package catalog

import (
	"cmp"
	"slices"
	"strings"
)

const codexNoSandbox = "danger-full-access"

// A codexConfig is codex's settings for one call.
type codexConfig struct{ layers layeredSettings }

// readCodexConfig stacks the system's file, the user's, the profile, the project's
// if it is trusted, and the command line's overrides.
func readCodexConfig(c Call) codexConfig {
	home := codexHome.In(c.Env)
	var user settingsFile
	if !c.line.has("--ignore-user-config") {
		user = readTOML(home + "/config.toml")
	}
	layers := layeredSettings{readTOML("/etc/codex/config.toml"), user}

	if profile := cmp.Or(c.line.value("-p", "--profile"), user.text("profile")); profile != "" {
		inOlderVersions, _ := user.get("profiles", profile).(map[string]any)
		layers = append(layers, inOlderVersions, readTOML(home+"/"+profile+".config.toml"))
	}
	if user.text("projects", c.Root, "trust_level") == "trusted" || c.line.has("--trust") {
		for _, path := range c.inProject(".codex/config.toml") {
			layers = append(layers, readTOML(path))
		}
	}
	for _, override := range c.line.values("-c", "--config") {
		key, value, _ := strings.Cut(override, "=")
		layers = append(layers, settingsFile{strings.TrimSpace(key): strings.Trim(value, ` "'`)})
	}
	return codexConfig{layers: layers}
}

// isSandboxed reports whether codex will start its own sandbox, as it does by default.
func (c codexConfig) isSandboxed(line providerLine) bool {
	switch {
	case line.has("--dangerously-bypass-approvals-and-sandbox", "--yolo"):
		return false
	case line.has("--approve-for-me", "--full-auto"):
		return true
	case line.has("-s", "--sandbox"):
		return line.value("-s", "--sandbox") != codexNoSandbox
	}
	for _, layer := range slices.Backward(c.layers) {
		if mode := cmp.Or(layer.text("default_permissions"), layer.text("sandbox_mode")); mode != "" {
			return strings.TrimPrefix(mode, ":") != codexNoSandbox
		}
	}
	return true
}

// offerNoCodexSandbox is for the terminal interface, which covers a notice at once
// and then drops each command without a word. It returns nil if the command line
// asks for a sandbox, or cannot take the flag.
func offerNoCodexSandbox(c Call) *Offer {
	line := c.line
	asksForSandbox := line.has("-s", "--sandbox", "--approve-for-me", "--full-auto")
	if asksForSandbox || !line.isCertain || line.runs(codexHeadless...) || line.runs("agents", "remote-control") {
		return nil
	}
	return &Offer{
		Question: "codex's own sandbox cannot start inside this one, so its commands would not run. Add -s " + codexNoSandbox +
			" for this run? codex then runs commands without asking, and they can use the network; writes stay contained.",
		Apply: func() ([]string, error) {
			return slices.Insert(slices.Clone(c.Args), line.index+1, "-s", codexNoSandbox), nil
		},
	}
}
