package catalog

import (
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// These give a run build servers of its own. The tools here find theirs over TCP,
// which the boundary does not stop. One from outside would build unconfined, and one
// from another run would build under that run's boundary.

func gradleDaemons(t Temp) string {
	return addProperty(t.Env.Get("GRADLE_OPTS"), "org.gradle.daemon.registry.base", t.lend("gradle-daemons"))
}

// kotlinDaemons is for a user who has had one. It adds to a list of Java's options.
func kotlinDaemons(t Temp, options string) string {
	const usual Place = "${macos.support:-~/.local/share}/kotlin/daemon"
	if strings.Contains(options, "kotlin.daemon.options") || strings.Contains(t.Dir, ",") || !fspath.IsDir(usual.In(t.Env)) {
		return options
	}
	return addProperty(options, "kotlin.daemon.options", "runFilesPath="+t.lend("kotlin-daemons"))
}

// usesSccache does not rely on PATH alone, since cargo's settings may give the program's path.
func usesSccache(e environ.Env) bool {
	return findProgram(e, "sccache") != "" || strings.Contains(e.Get("RUSTC_WRAPPER"), "sccache") || fspath.IsDir(sccacheDir.In(e))
}

func sccacheSocket(t Temp) string {
	const name, maxSocketPath = "/sccache.socket", 100
	if fits := len(t.Dir+name) <= maxSocketPath; !usesSccache(t.Env) || !fits && t.Env.Get("SCCACHE_SERVER_UDS") == "" {
		return ""
	}
	return t.Dir + name
}

// sccachePort is for the versions that have no socket. It lies below the ports that systems hand out.
func sccachePort(t Temp) string {
	if !usesSccache(t.Env) {
		return ""
	}
	return strconv.Itoa(20000 + rand.N(12000))
}
