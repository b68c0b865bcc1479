package setup

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/tools/internal/shim"
)

var (
	//go:embed init.sh
	initSh string
	//go:embed init.fish
	initFish string
)

// A dialect is what differs between fish on the one hand, and bash and zsh on the other.
type dialect struct {
	initName, initText string
	quote              func(string) string
	line               string // for the rc file, with the init file's path to fill in
}

// Dotfiles travel, so the line is quiet on a machine without contain.
const notSetUp = "echo 'contain: agents start unconfined here; run contain setup' >&2"

var (
	sh = dialect{
		initName: "init.sh", initText: initSh, quote: quoteSh,
		line: "if [ -r %[1]s ]; then . %[1]s; elif command -v contain >/dev/null; then " + notSetUp + "; fi",
	}
	fish = dialect{
		initName: "init.fish", initText: initFish, quote: quoteFish,
		line: "if test -r %[1]s; source %[1]s; else if command -q contain; " + notSetUp + "; end",
	}
)

func quoteSh(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func quoteFish(s string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(s) + "'"
}

// scripts returns all that goes into the shims' home, by relative path.
func scripts(home, contain string, installed []string) map[string]string {
	files := map[string]string{"start": shimScript(contain, "")}
	var coverAll, coverInstalled []string
	for _, b := range catalog.Bindings {
		// A package that is named like its program says nothing of how that is started.
		pkg := b.Package
		if pkg == "" || pkg == b.Name {
			pkg = "/" + b.Name
		}
		cover := "_contain_cover " + b.Name + " " + pkg
		coverAll = append(coverAll, cover)
		if slices.Contains(installed, b.Name) {
			coverInstalled = append(coverInstalled, cover)
			files["bin/"+b.Name] = shimScript(contain, b.Name+" ")
		}
	}
	for _, d := range []dialect{sh, fish} {
		files[d.initName] = strings.NewReplacer(
			"@HOME@", d.quote(home), "@COVER_ALL@", strings.Join(coverAll, "; "), "@COVER_INSTALLED@", strings.Join(coverInstalled, "; "),
		).Replace(d.initText)
	}
	return files
}

// shimScript never looks for contain on PATH, which may lead into a checkout.
func shimScript(contain, agent string) string {
	return shim.Header + fmt.Sprintf(`contain=%s
[ -x "$contain" ] && exec "$contain" %s %s"$@"
printf '%%s\n' "contain: $contain is gone, so the agent was not started. Install contain and run 'contain setup'," \
	"or delete the line that ends in '%s' from your shell's rc file, and open a new shell." >&2
exit 125
`, quoteSh(contain), shim.Subcommand, agent, marker)
}
