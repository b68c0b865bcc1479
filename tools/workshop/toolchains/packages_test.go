//go:build toolchains && linux

package toolchains

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"

	"golang.org/x/mod/sumdb"
	"golang.org/x/mod/sumdb/dirhash"
	"golang.org/x/mod/sumdb/note"
)

// Each function here publishes the package "dep" in one registry's format. The
// package does nothing but tell its version.

func sha256Hex(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }
func sha1Hex(content string) string   { return fmt.Sprintf("%x", sha1.Sum([]byte(content))) }

func publishNpm(served files) {
	// "yarn" is a stand-in for the package manager that corepack downloads.
	for _, name := range []string{"dep", "yarn"} {
		releases, times := object{}, object{}
		for _, version := range versions {
			manifest := object{"name": name, "version": version, "bin": object{name: "bin/" + name + ".js"}}
			tarball := gzipped(files{
				"package/package.json":        toJSON(manifest),
				"package/index.js":            fmt.Sprintf("module.exports = %q\n", version),
				"package/bin/" + name + ".js": fmt.Sprintf("#!/usr/bin/env node\nconsole.log(%q)\n", version),
			}.tar())
			path := fmt.Sprintf("/npm/%s/-/%[1]s-%s.tgz", name, version)
			digest := sha512.Sum512([]byte(tarball))
			manifest["dist"] = object{
				"tarball": registryURL + path, "shasum": sha1Hex(tarball), "integrity": "sha512-" + base64.StdEncoding.EncodeToString(digest[:]),
			}
			served[path], served[path+".sha256"] = tarball, sha256Hex(tarball)
			served["/npm/"+name+"/"+version] = toJSON(manifest)
			releases[version], times[version] = manifest, published
		}
		served["/npm/"+name] = toJSON(object{"name": name, "versions": releases, "time": times, "dist-tags": object{"latest": versions[0]}})
	}
}

const goModule = "example.com/dep"

func goSources(version string) files {
	prefix := goModule + "@v" + version
	return files{
		prefix + "/go.mod":          "module " + goModule + "\n",
		prefix + "/dep.go":          fmt.Sprintf("package dep\n\nconst Version = %q\n", version),
		prefix + "/cmd/dep/main.go": "package main\n\nfunc main() {}\n",
	}
}

func publishGo(served files) {
	const dir = "/go/" + goModule + "/@v/"
	for _, version := range versions {
		served[dir+"list"] += "v" + version + "\n"
		served[dir+"v"+version+".info"] = toJSON(object{"Version": "v" + version})
		served[dir+"v"+version+".mod"] = "module " + goModule + "\n"
		served[dir+"v"+version+".zip"] = goSources(version).zip()
	}
}

var checksumSigner, checksumKey = func() (string, string) {
	signer, key, err := note.GenerateKey(rand.Reader, "sum.example.com")
	check(err)
	return signer, key
}()

// checksumDatabase vouches for the Go module, so that go keeps state in pkg/sumdb.
func checksumDatabase(served files) http.Handler {
	hash := func(f files) string {
		return value(dirhash.Hash1(f.names(), func(name string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(f[name])), nil }))
	}
	return sumdb.NewServer(sumdb.NewTestServer(checksumSigner, func(module, version string) ([]byte, error) {
		sources, goMod := goSources(version[1:]), files{"go.mod": served["/go/"+module+"/@v/"+version+".mod"]}
		return fmt.Appendf(nil, "%s %s %s\n%[1]s %[2]s/go.mod %[4]s\n", module, version, hash(sources), hash(goMod)), nil
	}))
}

func publishCargo(served files) {
	served["/cargo/config.json"] = toJSON(object{"dl": registryURL + "/cargo/crates", "api": registryURL})
	for _, version := range versions {
		prefix := "dep-" + version
		crate := gzipped(files{
			prefix + "/Cargo.toml":  fmt.Sprintf("[package]\nname = \"dep\"\nversion = %q\nedition = \"2021\"\n", version),
			prefix + "/src/lib.rs":  fmt.Sprintf("pub const VERSION: &str = %q;\n", version),
			prefix + "/src/main.rs": "fn main() {}\n",
		}.tar())
		served["/cargo/crates/dep/"+version+"/download"] = crate
		served["/cargo/3/d/dep"] += toJSON(object{"name": "dep", "vers": version, "deps": []any{}, "features": object{}, "cksum": sha256Hex(crate)}) + "\n"
	}
}

func publishPython(served files) {
	served["/python/dep/"] = "<!DOCTYPE html>\n"
	for _, version := range versions {
		info := "dep-" + version + ".dist-info/"
		contents := files{
			"dep.py":                  fmt.Sprintf("def main():\n    print(%q)\n", version),
			info + "METADATA":         "Metadata-Version: 2.1\nName: dep\nVersion: " + version + "\n",
			info + "WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			info + "entry_points.txt": "[console_scripts]\ndep = dep:main\n",
			info + "RECORD":           "",
		}
		contents[info+"RECORD"] = strings.Join(contents.names(), ",,\n") + ",,\n"
		name := "dep-" + version + "-py3-none-any.whl"
		served["/python/dep/"+name] = contents.zip()
		served["/python/dep/"] += fmt.Sprintf("<a href=%q>%[1]s</a>\n", name)
	}
}

func publishConda(served files) {
	packages := object{}
	for _, version := range versions {
		index := object{"name": "dep", "version": version, "build": "0", "build_number": 0, "depends": []any{}, "subdir": "noarch", "noarch": "generic"}
		program := "#!/bin/sh\necho " + version + "\n"
		compress := exec.Command("bzip2")
		compress.Stdin = strings.NewReader(files{
			"bin/dep":         program,
			"info/files":      "bin/dep\n",
			"info/index.json": toJSON(index),
			"info/paths.json": toJSON(object{"paths_version": 1, "paths": []object{
				{"_path": "bin/dep", "path_type": "hardlink", "sha256": sha256Hex(program), "size_in_bytes": len(program)},
			}}),
		}.tar())
		archive := value(compress.Output())
		index["size"], index["sha256"], index["md5"] = len(archive), sha256Hex(string(archive)), fmt.Sprintf("%x", md5.Sum(archive))
		name := "dep-" + version + "-0.tar.bz2"
		served["/conda/noarch/"+name], packages[name] = string(archive), index
	}
	served["/conda/noarch/repodata.json"] = toJSON(object{"info": object{"subdir": "noarch"}, "packages": packages})
	for _, platform := range []string{"linux-64", "linux-aarch64"} {
		served["/conda/"+platform+"/repodata.json"] = toJSON(object{"info": object{"subdir": platform}, "packages": object{}})
	}
}

func publishMaven(served files) {
	for _, version := range versions {
		for name, packaging := range map[string]string{"dep": "jar", "parent": "pom"} {
			path := fmt.Sprintf("/maven/example/%s/%s/%[1]s-%[2]s", name, version)
			served[path+".pom"] = fmt.Sprintf("<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId>"+
				"<artifactId>%s</artifactId><version>%s</version><packaging>%s</packaging></project>", name, version, packaging)
			served[path+".pom.sha1"] = sha1Hex(served[path+".pom"])
			served[path+".jar"] = files{"version.txt": version + "\n"}.zip()
		}
	}
}

func publishNuGet(served files) {
	served["/nuget/index.json"] = toJSON(object{"version": "3.0.0", "resources": []object{
		{"@id": registryURL + "/nuget/", "@type": "PackageBaseAddress/3.0.0"},
	}})
	served["/nuget/dep/index.json"] = toJSON(object{"versions": versions})
	for _, version := range versions {
		served[fmt.Sprintf("/nuget/dep/%s/dep.%[1]s.nupkg", version)] = files{
			"dep.nuspec": "<package><metadata><id>dep</id><version>" + version + "</version>" +
				"<authors>test</authors><description>test</description></metadata></package>",
			"lib/netstandard2.0/_._": "",
		}.zip()
	}
}

func publishGems(served files) {
	info := "---\n"
	for _, version := range versions {
		gem := files{
			"metadata.gz": gzipped("--- !ruby/object:Gem::Specification\nname: dep\nversion: !ruby/object:Gem::Version\n  version: " + version +
				"\nplatform: ruby\nauthors: [test]\nsummary: test\nfiles: [lib/dep.rb]\nrequire_paths: [lib]\nspecification_version: 4\n"),
			"data.tar.gz": gzipped(files{"lib/dep.rb": fmt.Sprintf("DEP = %q\n", version)}.tar()),
		}.tar()
		served["/gems/gems/dep-"+version+".gem"] = gem
		info += version + " |checksum:" + sha256Hex(gem) + "\n"
	}
	served["/gems/info/dep"] = info
	served["/gems/versions"] = fmt.Sprintf("---\ndep %s %x\n", strings.Join(versions, ","), md5.Sum([]byte(info)))
}

func publishComposer(served files) {
	releases := object{}
	for _, version := range versions {
		path := "/composer/dep-" + version + ".zip"
		served[path] = files{"dep.php": fmt.Sprintf("<?php const DEP = %q;\n", version)}.zip()
		releases[version] = object{
			"name": "example/dep", "version": version, "autoload": object{"files": []string{"dep.php"}},
			"dist": object{"type": "zip", "url": registryURL + path},
		}
	}
	served["/composer/packages.json"] = toJSON(object{"packages": object{"example/dep": releases}})
}

// publishSources serves the tools that fetch from any address.
func publishSources(served files) {
	for _, version := range versions {
		served["/source/dep-"+version+".js"] = fmt.Sprintf("export default %q\n", version)
		served["/source/dep-"+version+".tar.gz"] = gzipped(files{"dep/version.txt": version + "\n"}.tar())
	}
}
