//go:build toolchains && linux

package toolchains

// Scripts that several jobs share.
const (
	npmProject = `echo '{"name": "app", "version": "1.0.0"}' >package.json` + "\n"
	printDep   = "\n" + `node -p 'require("dep")'`

	goGet = `
		go mod init example.com/app
		printf 'package app\n\nimport "example.com/dep"\n\nconst Version = dep.Version\n' >app.go
		go get "example.com/dep@v$VERSION"
		go build ./... && go vet ./...
		go list -m -f '{{slice .Version 1}}' example.com/dep`

	cargoAdd = `
		cargo init -q --name app
		cargo add -q --registry local "dep@=$VERSION"
		echo 'fn main() { println!("{}", dep::VERSION) }' >src/main.rs
		cargo run`

	uvAdd = `
		uv init -q --name app --python /usr/bin/python3
		uv add "dep==$VERSION"
		uv run dep`

	micromambaCreate = `
		micromamba create -q -y -p ./env --override-channels -c "$REGISTRY/conda" "dep=$VERSION"
		micromamba run -p ./env dep`

	mavenProject = `
		cat >pom.xml <<-EOF
		<project>
		  <modelVersion>4.0.0</modelVersion>
		  <parent><groupId>example</groupId><artifactId>parent</artifactId><version>$VERSION</version><relativePath/></parent>
		  <artifactId>app</artifactId>
		  <packaging>pom</packaging>
		  <repositories><repository><id>central</id><url>$REGISTRY/maven</url></repository></repositories>
		  <pluginRepositories><pluginRepository><id>central</id><url>$REGISTRY/debian-maven</url></pluginRepository></pluginRepositories>
		  <build><plugins><plugin><artifactId>maven-install-plugin</artifactId><version>3.1.0</version></plugin></plugins></build>
		</project>
		EOF
	`
	// The JVM's quick compiler alone is enough for jobs this short, and halves their time.
	quickJVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

	gradleSettings = `echo 'org.gradle.jvmargs=` + quickJVM + `' >gradle.properties && echo 'rootProject.name = "app"' >settings.gradle`

	gemfile        = `printf 'source "%s"\ngem "dep", "%s"\n' "$REGISTRY/gems" "$VERSION" >Gemfile` + "\n"
	bundlerInstall = `bundle install && bundle exec ruby -e 'require "dep"; puts DEP'`

	composerProject = `
		echo '{"repositories": [{"type": "composer", "url": "'"$REGISTRY"'/composer"}, {"packagist.org": false}],
			"config": {"secure-http": false}}' >composer.json
	`
	composerRequire = `
		composer require --no-interaction --no-audit "example/dep:$VERSION"
		php -r 'require "vendor/autoload.php"; echo DEP, "\n";'`

	dotnetProject = `
		cat >nuget.config <<-EOF
		<configuration><packageSources>
		  <clear/><add key="local" value="$REGISTRY/nuget/index.json" allowInsecureConnections="true"/>
		</packageSources></configuration>
		EOF
		cat >app.csproj <<-EOF
		<Project Sdk="Microsoft.NET.Sdk">
		  <PropertyGroup><TargetFramework>net10.0</TargetFramework><OutputType>Exe</OutputType><RunAnalyzers>false</RunAnalyzers></PropertyGroup>
		  <ItemGroup><PackageReference Include="dep" Version="$VERSION"/></ItemGroup>
		</Project>
		EOF
		echo "System.Console.WriteLine(\"$VERSION\");" >Program.cs
	`
)

// storeJobs download a package into the place where their tool keeps them.
var storeJobs = []job{
	{
		name:    "gradle",
		presets: "gradle",
		store:   ".gradle/caches/modules-2",
		vars:    []string{"GRADLE_OPTS=" + quickJVM},
		setup: gradleSettings + `
			cat >build.gradle <<-EOF
			repositories { maven { url = "$REGISTRY/maven"; allowInsecureProtocol = true } }
			configurations { deps }
			dependencies { deps "example:dep:$VERSION" }
			tasks.register("unpack", Copy) { from zipTree(configurations.deps.singleFile); into "build" }
			EOF`,
		script: `gradle -q unpack && cat build/version.txt`,
		want:   "$VERSION",
	},
	{name: "dotnet", presets: "dotnet,tmp", store: ".nuget/packages", setup: dotnetProject, script: `dotnet run`, want: "$VERSION", privateTemp: true},
	{
		name:    "maven",
		presets: "maven",
		store:   ".m2/repository",
		vars:    []string{"MAVEN_OPTS=" + quickJVM},
		setup:   mavenProject,
		script:  `mvn -B -q install && ls ~/.m2/repository/example/app/$VERSION/*.pom && echo && echo installed`,
		want:    "installed",
	},
	{name: "go get", presets: "go", store: "go/pkg/mod", script: goGet, want: "$VERSION"},
	{name: "npm install", presets: "npm", store: ".npm/_cacache", setup: npmProject, script: `npm install "dep@$VERSION"` + printDep, want: "$VERSION"},
	{name: "npx", store: ".npm/_npx", script: `npx --yes "dep@$VERSION"`, want: "$VERSION"},
	{
		name:    "pnpm add",
		presets: "pnpm",
		store:   ".local/share/pnpm/store",
		setup:   npmProject,
		script:  `pnpm add "dep@$VERSION"` + printDep,
		want:    "$VERSION",
		after:   `pnpm remove dep`, // fails if the run used another store than a bare one does
	},
	{name: "pnpm dlx", store: ".cache/pnpm", script: `pnpm dlx "dep@$VERSION"`, want: "$VERSION"},
	{
		name:   "pnpm 10 in an installed project",
		store:  ".local/share/pnpm/store",
		setup:  npmProject + `pnpm10 add old@npm:yarn@1.0.1`,
		script: `pnpm10 add "dep@$VERSION"` + printDep,
		want:   "$VERSION",
		after:  `pnpm10 remove dep`,
	},
	{
		name:    "pnpm 10 in a subdirectory",
		presets: "pnpm",
		setup:   `mkdir web && cd web && ` + npmProject + `pnpm10 add old@npm:dep@1.0.1`,
		dir:     "web",
		script:  `pnpm10 add "dep@$VERSION"` + printDep,
		want:    "$VERSION",
	},
	{name: "yarn 4", presets: "yarn", store: ".yarn/berry", setup: npmProject, script: `yarn4 add "dep@$VERSION" && yarn4 run dep`, want: "$VERSION"},
	{name: "bun add", presets: "bun", store: ".bun/install/cache", setup: npmProject, script: `bun add "dep@$VERSION" && bun -p 'require("dep")'`, want: "$VERSION"},
	{name: "bunx", script: `bunx "dep@$VERSION"`, want: "$VERSION"},
	{name: "deno add", presets: "deno", store: ".cache/deno", script: `echo {} >deno.json && deno add "npm:dep@$VERSION" && deno eval 'import dep from "dep"; console.log(dep)'`, want: "$VERSION"},
	{name: "cargo add", presets: "cargo", store: ".cargo/registry", script: cargoAdd, want: "$VERSION"},
	{
		name:  "cargo with a git dependency",
		store: ".cargo/git",
		setup: `
			cargo new -q --lib ../dep && cd ../dep
			sed -i "s/0.1.0/$VERSION/" Cargo.toml && git add . && git commit -qm dep && git tag "v$VERSION"`,
		script: `
			cargo init -q --lib --name app && cargo add -q --git "file://$HOME/src/dep" --tag "v$VERSION" dep
			cargo check && cargo pkgid dep | sed 's/.*[#@]//'`,
		want: "$VERSION",
	},
	{
		name:    "pip in a venv",
		presets: "pip",
		store:   ".cache/pip",
		script:  `python3 -m venv --without-pip .venv && pip --python .venv/bin/python install "dep==$VERSION" && .venv/bin/dep`,
		want:    "$VERSION",
	},
	{name: "uv add", presets: "uv", store: ".cache/uv", script: uvAdd, want: "$VERSION"},
	{name: "uvx", presets: "uv", script: `uvx --python /usr/bin/python3 "dep@$VERSION"`, want: "$VERSION"},
	{name: "micromamba", presets: "mamba", store: ".local/share/mamba/pkgs", script: micromambaCreate, want: "$VERSION"},
	{
		name:    "conda",
		presets: "conda,shm",
		store:   ".conda/pkgs",
		script:  `conda create -q -y -p ./env --override-channels -c "$REGISTRY/conda" "dep=$VERSION" && env/bin/dep`,
		want:    "$VERSION",
	},
	{name: "bundler", presets: "bundler", setup: gemfile + `bundle config set --local path vendor/bundle`, script: bundlerInstall, want: "$VERSION"},
	{name: "composer", presets: "composer", store: ".cache/composer", setup: composerProject, script: composerRequire, want: "$VERSION"},
	{
		name:    "jupyter",
		presets: "jupyter",
		setup: `echo '{"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [
			{"id": "a", "cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": "print(6 * 7)"}]}' >note.ipynb`,
		script: `PATH=/mnt/conda/bin:$PATH jupyter execute --inplace note.ipynb && grep -o '"42' note.ipynb`,
		want:   `"42`,
	},
}
