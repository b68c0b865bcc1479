package catalog

// The places that several rows build on. None of them is granted whole, because
// each also holds programs, credentials or settings.
const (
	bunHome     Place = "${BUN_INSTALL:-~/.bun}"
	bundlerHome Place = "${BUNDLE_USER_HOME:-~/.bundle}"
	cargoHome   Place = "${CARGO_HOME:-~/.cargo}"
	dotnetHome  Place = "${DOTNET_CLI_HOME:-~}"
	goPath      Place = "${go.GOPATH:-~/go}"
	gradleHome  Place = "${gradle.home:-~/.gradle}"
	nugetData         = xdgData + "/NuGet"
	pnpmHome    Place = "${PNPM_HOME:-${pnpm.data:-~/.local/share}/pnpm}"
	uvPythons         = "${UV_PYTHON_INSTALL_DIR:-" + xdgData + "/uv/python}"
	uvTools           = "${UV_TOOL_DIR:-" + xdgData + "/uv/tools}"
)

// The stores that a variable of the run may name too.
const (
	bunStore             = "${BUN_INSTALL_CACHE_DIR:-${bun.cache:-" + bunHome + "/install/cache}}"
	condaStore     Place = "${conda.packages:-~/.conda/pkgs}"
	mambaStore           = "${conda.packages:-${MAMBA_ROOT_PREFIX:-${mamba.root:-" + xdgData + "/mamba}}/pkgs}"
	pixiCache            = "${PIXI_CACHE_DIR:-${RATTLER_CACHE_DIR:-" + userCache + "/rattler}}"
	goBuildCache         = "${go.GOCACHE:-" + userCache + "/go-build}"
	jupyterRuntime       = "${JUPYTER_RUNTIME_DIR:-${JUPYTER_DATA_DIR:-${macos.jupyter:-" + xdgData + "/jupyter}}/runtime}"
	npmCache       Place = "${npm.cache:-~/.npm}"
	nugetPackages        = "${NUGET_PACKAGES:-${nuget.packages:-" + dotnetHome + "/.nuget/packages}}"
	pipCache             = "${PIP_CACHE_DIR:-${pip.cache:-" + userCache + "/pip}}"
	pnpmStore            = "${pnpm.store:-" + pnpmHome + "/store}"
	uvCache              = "${UV_CACHE_DIR:-${uv.cache:-" + xdgCache + "/uv}}"
)

// pnpmSymptoms are its search for a place that takes hard links, and its lock in XDG_RUNTIME_DIR.
var pnpmSymptoms = []string{"_tmp_[0-9]*_*", "pnpm-store-operation-locks-*"}

// Presets are the everyday tools, in alphabetical order.
//
// To add one, run the tool under contain run --explain, in a fresh home and a used one.
// Then add its row and a case in the test. A write that the tool works without goes in
// harmless.go.
//
// Known limits: yarn 1's cache for root, in /usr/local/share, is not granted, so it starts
// cold unless YARN_CACHE_FOLDER is set. CUDA is reported to write /proc/self/task/*/comm,
// which no preset grants. pyenv init says that it cannot rehash.
var Presets = []Preset{
	{Name: "bun", Measured: "bun 1.3", Programs: []string{"bun"}, InDev: true, Stores: []Store{
		{At: bunStore, IfMissing: CreateDir, Reason: "downloaded packages"},
	}},
	{Name: "bundler", Measured: "bundler 2.3", Programs: []string{"bundle"}, InDev: true, Stores: []Store{
		{At: "${BUNDLE_USER_CACHE:-" + bundlerHome + "/cache}", IfMissing: CreateDir, Reason: "the registry's index"},
		{At: "${bundler.path}/ruby", IfMissing: CreateDir, Reason: "the gems that projects share"},
	}},
	cachePreset,
	{Name: "cargo", Measured: "cargo 1.95", Programs: []string{"cargo"}, InDev: true, Stores: []Store{
		{At: cargoHome + "/registry", IfMissing: CreateDir, Reason: "downloaded crates"},
		{At: cargoHome + "/git", IfMissing: CreateDir, Reason: "git dependencies"},
		{At: cargoHome + "/.package-cache", IfMissing: CreateFile, Reason: "the download lock"},
		{At: cargoHome + "/.package-cache-mutate", IfMissing: CreateFile, Reason: "the build lock"},
	}},
	{Name: "composer", Measured: "composer 2.5", Programs: []string{"composer"}, InDev: true, Stores: []Store{
		{At: "${COMPOSER_CACHE_DIR:-${composer.cache:-" + userCache + "/composer}}", IfMissing: CreateDir, Reason: "downloaded packages"},
	}},
	{Name: "conda", Measured: "conda 26.7", Programs: []string{"conda"}, InDev: true, Stores: []Store{
		{At: condaStore, IfMissing: CreateDir, Reason: "downloaded packages"},
		{At: "${conda.root}/pkgs", IfMissing: Skip, Reason: "the installation's own downloads"},
		{At: "~/.conda/environments.txt", IfMissing: CreateFile, Reason: "the list of environments", Irreplaceable: whole},
		{At: userCache + "/conda", IfMissing: CreateDir, Reason: "the channels' notices"},
	}},
	dbusPreset,
	{Name: "deno", Measured: "deno 2.8", Programs: []string{"deno"}, InDev: true, Stores: []Store{
		{At: "${DENO_DIR:-" + xdgOrUserCache + "/deno}", IfMissing: CreateDir, Reason: "downloaded and compiled modules", Irreplaceable: denoData},
	}},
	dockerPreset,
	{Name: "dotnet", Measured: ".NET SDK 10.0", Programs: []string{"dotnet"}, Symptoms: []string{".dotnet"}, InDev: true, Stores: []Store{
		{At: nugetPackages, IfMissing: CreateDir, Reason: "downloaded packages"},
		{At: "${NUGET_HTTP_CACHE_PATH:-" + nugetData + "/http-cache}", IfMissing: CreateDir, Reason: "the registries' indexes"},
		{At: nugetData + "/Migrations", IfMissing: CreateDir, Reason: "NuGet's note of its own upgrades"},
		{At: dotnetHome + "/.templateengine", IfMissing: CreateDir, Reason: "the index of `dotnet new`", Irreplaceable: entries("packages", "packages.json")},
	}},
	gitPreset,
	gitAllPreset,
	{Name: "go", Measured: "go 1.26", Programs: []string{"go"}, InDev: true, Stores: []Store{
		{At: "${go.GOMODCACHE:-" + goPath + "/pkg/mod}", IfMissing: CreateDir, Reason: "downloaded modules"},
		{At: goPath + "/pkg/sumdb", IfMissing: CreateDir, Reason: "the checksum database's state"},
	}},
	gpgPreset,
	gpuPreset,
	{Name: "gradle", Measured: "gradle 9.3", Programs: []string{"gradle"}, InstalledAt: gradleHome + "/wrapper/dists", InDev: true, Stores: []Store{
		{At: gradleHome + "/caches", IfMissing: CreateDir, Reason: "dependencies and compiled build scripts"},
		{At: gradleHome + "/wrapper", IfMissing: CreateDir, Reason: "the versions of gradle that gradlew downloads"},
		{At: gradleHome + "/jdks", IfMissing: CreateDir, Reason: "downloaded JDKs", NotTried: true},
		{At: gradleHome + "/native", IfMissing: CreateDir, Reason: "its unpacked native libraries"},
		{At: gradleHome + "/workers", IfMissing: CreateDir, Reason: "the compilers' working directory"},
		{At: gradleHome + "/notifications", IfMissing: CreateDir, Reason: "which notices it has shown"},
		{At: gradleHome + "/.tmp", IfMissing: CreateDir, Reason: "downloads in progress"},
	}},
	hideSecretsPreset,
	jujutsuPreset,
	{Name: "jupyter", Measured: "jupyter_core 5", Programs: []string{"jupyter"}, Symptoms: []string{".ipython", ".jupyter"}, InDev: true, Stores: []Store{
		{At: jupyterRuntime, IfMissing: CreateDir, Reason: "running kernels"},
	}},
	keychainPreset,
	{Name: "mamba", Measured: "micromamba 2.9", Programs: []string{"micromamba", "mamba"}, InDev: true, Stores: []Store{
		{At: mambaStore, IfMissing: CreateDir, Reason: "downloaded packages"},
		{At: "~/.mamba/pkgs", IfMissing: Skip, Reason: "its second place for them"},
		{At: "~/.conda/environments.txt", IfMissing: CreateFile, Reason: "the list of environments", Irreplaceable: whole},
		{At: xdgCache + "/mamba", IfMissing: CreateDir, Reason: "the list of running commands"},
	}},
	{Name: "maven", Measured: "maven 3.8", Programs: []string{"mvn"}, InDev: true, Stores: []Store{
		{At: "${maven.repository:-~/.m2/repository}", IfMissing: CreateDir, Reason: "downloaded and installed artifacts", Irreplaceable: installedByMaven},
		{At: "${MAVEN_USER_HOME:-~/.m2}/wrapper", IfMissing: CreateDir, Reason: "the versions of maven that mvnw downloads", NotTried: true},
	}},
	{Name: "npm", Measured: "npm 11", Programs: []string{"npm"}, InDev: true, Stores: []Store{
		{At: npmCache, IfMissing: CreateDir, Reason: "the shared cache and logs"},
	}},
	{Name: "pip", Measured: "pip 23.0", Programs: []string{"pip", "pip3"}, InDev: true, Stores: []Store{
		{At: pipCache, IfMissing: CreateDir, Reason: "downloaded and built wheels"},
	}},
	{Name: "pnpm", Measured: "pnpm 10.34 and 12.26", Programs: []string{"pnpm"}, Symptoms: pnpmSymptoms, InDev: true, Stores: []Store{
		{At: pnpmStore, IfMissing: CreateDir, Reason: "downloaded packages"},
		// The pnpm on PATH may be one of these, after `pnpm self-update`.
		{At: pnpmHome + "/.tools", IfMissing: CreateDir, Reason: "the versions of pnpm 10 that projects pin", NotTried: true, Irreplaceable: whole},
		{At: pnpmHome + "/package-manager-store", IfMissing: CreateDir, Reason: "the later versions that projects pin", NotTried: true, Irreplaceable: whole},
		{At: "${pnpm.cache:-" + xdgOrUserCache + "/pnpm}", IfMissing: CreateDir, Reason: "the registry's index, and `pnpm dlx`"},
	}},
	shmPreset,
	{Name: "tmp", Measured: ".NET SDK 10.0", InDev: true, PrivateTemp: true, Summary: "A private `/tmp` and `/dev/shm`, which needs namespaces"},
	{Name: "uv", Measured: "uv 0.12", Programs: []string{"uv"}, InDev: true, Stores: []Store{
		{At: uvCache, IfMissing: CreateDir, Reason: "downloaded and built wheels"},
		{At: ownPythons, IfMissing: CreateDir, Reason: "contain's own, for the Pythons that a run downloads"},
		{At: uvTools + "/.lock", IfMissing: CreateFile, Reason: "the lock that uvx takes"},
		{At: uvTools + "/.gitignore", IfMissing: CreateFile, Reason: "a file that uvx insists on"},
	}},
	{Name: "yarn", Measured: "yarn 1.22 and 4.18", Programs: []string{"yarn"}, InDev: true, Stores: []Store{
		{At: "${YARN_CACHE_FOLDER:-${yarn.cache:-${macos.yarn:-" + xdgCache + "/yarn}}}", IfMissing: CreateDir, Reason: "yarn 1's downloaded packages"},
		{At: "${YARN_GLOBAL_FOLDER:-${yarn.global:-~/.yarn/berry}}", IfMissing: CreateDir, Reason: "later versions' downloaded packages"},
	}},
}
