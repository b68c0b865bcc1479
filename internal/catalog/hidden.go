package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/contain/contain/internal/environ"
)

// HiddenSockets lists the places whose sockets a private /tmp keeps from a
// command, because whatever listens there would write for it: providers' daemons,
// and the user's tmux.
func HiddenSockets(e environ.Env) []string {
	tmux := "/tmux-" + strconv.Itoa(os.Getuid())
	paths := pathsIn(e, []Place{Place("/tmp" + tmux), Place("${TMUX_TMPDIR}" + tmux)})
	if socket, _, _ := strings.Cut(e.Get("TMUX"), ","); filepath.IsAbs(socket) {
		paths = append(paths, socket)
	}
	for _, b := range Bindings {
		paths = append(paths, b.DaemonPaths(e)...)
	}
	// Without a home, some of these are nowhere.
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}
