//go:build toolchains && linux

package toolchains

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// versions are those in which every registry serves the package "dep". Each
// run in a home takes the next, so that it has something new to store.
var versions = []string{"1.0.1", "1.0.2", "1.0.3", "1.0.4"}

// registryURL is the address of all registries.
var registryURL string

// files maps the paths of a registry, or the names in an archive, to their contents.
type files map[string]string

func TestMain(m *testing.M) {
	interfaces, err := net.Interfaces()
	if err != nil || len(interfaces) != 1 || os.Geteuid() != 0 {
		fmt.Fprintln(os.Stderr, "this suite needs root and a network namespace with only loopback; run .ci/toolchains")
		os.Exit(1)
	}
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	registryURL = server.URL

	served := files{}
	for _, publish := range []func(files){
		publishNpm, publishGo, publishCargo, publishPython, publishConda, publishMaven, publishNuGet, publishGems, publishComposer, publishSources,
	} {
		publish(served)
	}
	mux.Handle("/", served)
	mux.Handle("/sumdb/", http.StripPrefix("/sumdb", checksumDatabase(served)))
	mux.Handle("/debian-maven/", http.StripPrefix("/debian-maven", http.FileServer(http.Dir("/usr/share/maven-repo"))))
	m.Run()
}

func (f files) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	content, found := f[r.URL.Path]
	if !found {
		http.NotFound(w, r)
		return
	}
	if strings.HasPrefix(content, "{") {
		w.Header().Set("Content-Type", "application/json")
	}
	w.Header().Set("Cache-Control", "max-age=3600") // or pip keeps nothing
	http.ServeContent(w, r, r.URL.Path, published, strings.NewReader(content))
}

// published is long ago, because some tools hold back a package that is new.
var published = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// registryVariables send the tools to the registries. None of them moves a cache or a store.
func registryVariables() []string {
	return []string{
		"REGISTRY=" + registryURL,
		"npm_config_registry=" + registryURL + "/npm/", "npm_config_audit=false", "pnpm_config_registry=" + registryURL + "/npm/",
		"NPM_CONFIG_REGISTRY=" + registryURL + "/npm/", "YARN_NPM_REGISTRY_SERVER=" + registryURL + "/npm", "COREPACK_NPM_REGISTRY=" + registryURL + "/npm",
		"YARN_UNSAFE_HTTP_WHITELIST=127.0.0.1",
		"GOPROXY=" + registryURL + "/go", "GOSUMDB=" + checksumKey + " " + registryURL + "/sumdb",
		"CARGO_REGISTRIES_LOCAL_INDEX=sparse+" + registryURL + "/cargo/",
		"PIP_INDEX_URL=" + registryURL + "/python/", "PIP_TRUSTED_HOST=127.0.0.1", "UV_DEFAULT_INDEX=" + registryURL + "/python/",
	}
}

// value returns v, for calls that can fail only through a mistake in this suite.
func value[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type object = map[string]any

func toJSON(v any) string { return string(value(json.Marshal(v))) }

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

const executable fs.FileMode = 0o755

func (f files) tar() string {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, name := range f.names() {
		check(w.WriteHeader(&tar.Header{Name: name, Mode: int64(executable), Size: int64(len(f[name])), ModTime: published}))
		value(w.Write([]byte(f[name])))
	}
	check(w.Close())
	return archive.String()
}

func (f files) zip() string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range f.names() {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: published}
		header.SetMode(executable)
		value(value(w.CreateHeader(header)).Write([]byte(f[name])))
	}
	check(w.Close())
	return archive.String()
}

func gzipped(content string) string {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	value(w.Write([]byte(content)))
	check(w.Close())
	return compressed.String()
}
