package catalog

// ownCaches holds contain's own caches, which last between runs; see [StandIns].
const (
	ownCaches    = userCache + "/contain"
	toolCaches   = ownCaches + "/tools"
	ownMiseState = ownCaches + "/mise-state"
	ownPythons   = ownCaches + "/uv-python"
)

const (
	// xdgOrUserCache is for tools that follow XDG_CACHE_HOME on macOS too, if it is set.
	xdgOrUserCache = "${XDG_CACHE_HOME:-" + userCache + "}"
	miseState      = "${MISE_STATE_DIR:-" + xdgState + "/mise}"
	sccacheDir     = "${SCCACHE_DIR:-${sccache.dir:-${macos.sccache:-" + xdgCache + "/sccache}}}"
)

// cachePreset grants caches by name, because the cache directory also holds what is
// no cache: an IDE's local history, tokens, and scripts that a shell reads as it starts.
// A tool needs a row only if its cache is dear to fill again, or if it ignores XDG_CACHE_HOME.
var cachePreset = Preset{Name: "cache", Measured: "ccache 4.7, pixi 0.69, sccache 0.4, zig 0.15", InDev: true, Stores: []Store{
	{At: toolCaches, IfMissing: CreateDir, Reason: "contain's own, for every other tool"},
	{At: ownMiseState, IfMissing: CreateDir, OnlyFor: "mise", Reason: "contain's own, for what mise trusts in runs"},

	{At: goBuildCache, IfMissing: CreateDir, OnlyFor: "go", Reason: "Go's build cache"},
	{At: "${GOLANGCI_LINT_CACHE:-" + userCache + "/golangci-lint}", IfMissing: CreateDir, OnlyFor: "golangci-lint", Reason: "golangci-lint's results"},
	{At: "${CARGO_TARGET_DIR}", IfMissing: Skip, Reason: "cargo's build directory"},
	{At: "${CCACHE_DIR:-~/.ccache}", IfMissing: Skip, Reason: "ccache's objects"},
	{At: xdgOrUserCache + "/ccache", IfMissing: CreateDir, OnlyFor: "ccache", Reason: "its newer place for them"},
	{At: sccacheDir, IfMissing: CreateDir, OnlyFor: "sccache", Reason: "sccache's objects"},
	{At: "${ZIG_GLOBAL_CACHE_DIR:-" + xdgCache + "/zig}", IfMissing: CreateDir, OnlyFor: "zig", Reason: "zig's packages and objects"},

	{At: "${COREPACK_HOME:-" + xdgCache + "/node/corepack}", IfMissing: CreateDir, OnlyFor: "corepack", Reason: "corepack's package managers"},
	{At: pixiCache, IfMissing: CreateDir, OnlyFor: "pixi", Reason: "pixi's packages"},
	{At: "${PRE_COMMIT_HOME:-" + xdgCache + "/pre-commit}", IfMissing: CreateDir, OnlyFor: "pre-commit", Reason: "pre-commit's hooks"},
	{At: "${TF_PLUGIN_CACHE_DIR:-${tofu.plugins}}", IfMissing: Skip, Reason: "the providers of OpenTofu and Terraform"},

	notTried("${POETRY_CACHE_DIR:-"+userCache+"/pypoetry}", "poetry", "poetry's packages and environments"),
	notTried(userCache+"/node-gyp", "", "Node's headers"),
	notTried("${PUPPETEER_CACHE_DIR:-~/.cache/puppeteer}", "npm", "Puppeteer's browsers"),
	notTried("${PLAYWRIGHT_BROWSERS_PATH:-"+userCache+"/ms-playwright}", "", "Playwright's browsers"),
	notTried("${CYPRESS_CACHE_FOLDER:-"+userCache+"/Cypress}", "", "Cypress itself"),
	notTried("${SE_CACHE_PATH:-~/.cache/selenium}", "", "Selenium's drivers"),
	notTried(userCache+"/electron", "", "Electron's releases"),
	notTried("~/.cache/prisma", "", "Prisma's engines"),
	notTried("${COURSIER_CACHE:-${macos.coursier:-"+xdgCache+"/coursier}}", "", "Scala's packages"),
	notTried("${BAZELISK_HOME:-"+userCache+"/bazelisk}", "", "Bazel's releases"),
	notTried("${macos.swiftpm}", "swift", "Swift's packages, on macOS"),
	notTried("${HF_HUB_CACHE:-"+huggingFaceHome+"/hub}", "", "Hugging Face's models"),
	notTried("${HF_XET_CACHE:-"+huggingFaceHome+"/xet}", "", "their chunks"),
	notTried("${HF_DATASETS_CACHE:-"+huggingFaceHome+"/datasets}", "", "its data sets"),
	notTried("${TORCH_HOME:-"+xdgCache+"/torch}/hub", "", "PyTorch's models"),
}}

// notTried is a cache that is known from its tool's documents. Without a program it is never created.
func notTried(at Place, program, reason string) Store {
	if program == "" {
		return Store{At: at, IfMissing: Skip, Reason: reason, NotTried: true}
	}
	return Store{At: at, IfMissing: CreateDir, OnlyFor: program, Reason: reason, NotTried: true}
}
