package catalog

// A Rebuildable is a kind of directory that a tool makes again from files beside
// it, so a checkpoint need not hold it. A directory is of the kind only if it has
// one of the names and the marker.
type Rebuildable struct {
	Names []string
	// The marker is an entry Beside the directory, or one Inside it. Inside may
	// hold the wildcards of path.Match.
	Beside, Inside string
	// Recipes are tried in order. With none, the tool refills the directory unasked.
	Recipes  []Recipe
	Reason   string
	Measured string // the tool that was seen to make the marker, and to do without the directory
}

// A Recipe is a command that makes a directory again. "%s" stands for its name.
type Recipe struct {
	IfBeside string // empty if it always applies
	Command  string
}

const cacheTag = "CACHEDIR.TAG"

// Rebuildables are the directories that a checkpoint may leave out.
var Rebuildables = []Rebuildable{
	{
		Names: []string{"node_modules"}, Beside: "package.json",
		Recipes: []Recipe{
			{"pnpm-lock.yaml", "pnpm install"}, {"yarn.lock", "yarn install"}, {"bun.lock", "bun install"},
			{"package-lock.json", "npm ci"}, {"", "npm install"},
		},
		Reason: "the packages that package.json lists", Measured: "npm 11.19.1",
	},
	{
		Names: []string{"target"}, Inside: cacheTag, Recipes: []Recipe{{"", "cargo build"}},
		Reason: "cargo's build output", Measured: "cargo 1.95.0",
	},
	{
		Names: []string{".venv", "venv"}, Inside: "pyvenv.cfg",
		Recipes: []Recipe{
			{"uv.lock", "uv sync"}, {"poetry.lock", "poetry install"},
			{"requirements.txt", "python3 -m venv %s && %s/bin/pip install -r requirements.txt"},
			{"", "python3 -m venv %s, then pip install"},
		},
		Reason: "installed Python packages", Measured: "Python 3.11.7",
	},
	{
		Names: []string{"__pycache__"}, Inside: "*.pyc",
		Reason: "Python's compiled modules", Measured: "Python 3.11.7",
	},
	{
		Names: []string{".mypy_cache", ".pytest_cache", ".ruff_cache"}, Inside: cacheTag,
		Reason: "the results of earlier checks", Measured: "mypy 2.3.0, pytest 9.1.1, ruff 0.16.9",
	},
	{
		Names: []string{".contain"}, Inside: ".gitignore",
		Reason: "the scratch directory of a run in a subdirectory", Measured: "this version of contain",
	},
}
