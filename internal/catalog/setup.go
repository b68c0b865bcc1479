package catalog

import "github.com/contain/contain/internal/environ"

// ShimHome returns the directory that `contain setup` fills, or "" if there is no home
// for it. Every shell runs what lies there, unconfined.
func ShimHome(e environ.Env) string { return OwnState(e, "shims") }

// InstalledOffPath returns where an agent's installer may have put it, with only an alias to lead there.
func InstalledOffPath(agent string, e environ.Env) string {
	if agent == claudeBinding.Name {
		return (claudeHome + "/local/claude").In(e)
	}
	return ""
}

// UpkeepSubcommands returns the words with which an agent may look after its own
// installation or login, and start no session. Not every agent or version has each.
func UpkeepSubcommands(agent string) []string {
	words := []string{"auth", "completion", "login", "logout", "update", "upgrade"}
	if agent == claudeBinding.Name {
		words = append(words, "install", "setup-token")
	}
	return words
}
