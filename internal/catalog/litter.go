package catalog

// LentDir is the directory in a run's temp directory that holds what contain lends
// to tools there: moved caches, lists of daemons and first homes.
const LentDir = ".lent"

// TempLitter are patterns for what tools leave in a temp directory and nobody
// would miss. They are relative to that directory, and one that ends in a slash
// matches only directories. Any other file that a run leaves may be someone's work.
// Sockets, empty files and empty directories need no pattern.
var TempLitter = []string{
	LentDir + "/",
	".bin/mktemp", // contain's own, on macOS

	// Locks, also those that belong in XDG_RUNTIME_DIR.
	".X[0-9]*-lock", ".s.PGSQL.*.lock", "dconf/user", "pnpm-store-operation-locks-*/",

	// Caches of compiled code.
	"node-compile-cache/", "v8-compile-cache-*/", "jest/haste-map-*", "jest/jest-transform-cache-*/", "jest/perf-cache-*",
	"jest_*/haste-map-*", "jest_*/jest-transform-cache-*/", "jest_*/perf-cache-*", "tsx-[0-9]*/", "metro-cache/", "node-jiti/",
	"torchinductor_*/", "playwright-transform-cache-*/",
	".bun-[0-9]*-????????????????.*", ".????????????????-????????.*", // the native libraries that a program built with bun unpacks

	// Working directories that a tool leaves if it is ended, or always.
	"go-build[0-9]*/", "go-link-[0-9]*/", "pip-unpack-*/", "pip-install-*/", "pip-build-env-*/", "pytest-of-*/",
	"bunx-[0-9]*/", "yarn--[0-9]*/", "xfs-????????/", "hsperfdata_*/",
	"org.chromium.Chromium.*", ".org.chromium.Chromium.*", ".com.google.Chrome.*", "playwright_*_profile-*/", "puppeteer_dev_*_profile-*/",

	// .NET's, with the home that it is lent on first use.
	".dotnet/", ".nuget/", ".templateengine/", ".local/share/NuGet/", "NuGetScratch*/", "MSBuildTemp*/", "VBCSCompiler/",

	// Segments that programs leak in a private /dev/shm.
	"from-dev-shm/sem.*", "from-dev-shm/psm_*", "from-dev-shm/PostgreSQL.*", "from-dev-shm/torch_*", "from-dev-shm/nccl-*",
	"from-dev-shm/__KMP_REGISTERED_LIB_*", "from-dev-shm/pulse-shm-*", "from-dev-shm/lttng-ust-*",
	"from-dev-shm/.org.chromium.Chromium.*", "from-dev-shm/.com.google.Chrome.*",

	// claude's copies of its commands' output, and its trial of watching files, which a short
	// turn does not outlast. Its scratchpad, beside them, is work.
	"claude-????-cwd", "claude-[0-9]*/*/*/tasks/", "claude-[0-9]*/fswatch-probe-*/",
}
