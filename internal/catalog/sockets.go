package catalog

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
)

// A Service is a server outside a run that is reached through Unix sockets.
// A run can reach none but the [OpenServices] and those that it is given.
type Service struct {
	Name     string
	Reason   string // why it is open
	Measured string // the version that it was tried with; empty if it was not tried

	// At lists its sockets. The last name may be a pattern, and a place that ends
	// in a slash is a directory of sockets, which holds after the server restarts.
	At []Place
	// Names are patterns for the last name of its socket, wherever that listens.
	Names []string
	// Find, if set, gives sockets that no Place can express.
	Find func(Site) []string

	// For the [ClosedServices]:
	Does      string     // what it would do for a command
	Preset    PresetName // opens it, if one does
	Variables []string   // lead clients to it
	// Nests says that the variables also keep a second server from starting.
	Nests bool
	// Address names the variable that overrides a fixed path, where clients have one.
	Address string
}

// OpenWith reports whether a run with these presets can reach s.
func (s Service) OpenWith(presets []PresetName) bool {
	return s.Does == "" || s.Preset != "" && slices.Contains(presets, s.Preset)
}

// Places returns where s may listen at a site, resolved. They need not exist.
func (s Service) Places(site Site) (routes []fspath.Route) {
	for _, path := range s.paths(site) {
		if isForSockets(path) {
			routes = append(routes, fspath.Follow(path))
		}
	}
	return routes
}

// isForSockets keeps a variable that should name a socket from opening or covering a whole directory.
func isForSockets(path string) bool { return strings.HasSuffix(path, "/") || !fspath.IsDir(path) }

func (s Service) paths(site Site) (paths []string) {
	for _, place := range s.At {
		dir, name := filepath.Split(string(place))
		if !strings.Contains(name, "*") {
			paths = append(paths, place.In(site.Env))
		} else if dir = Place(dir).In(site.Env); dir != "" {
			matches, _ := fs.Glob(os.DirFS(dir), name) // the table's patterns are valid
			for _, match := range matches {
				paths = append(paths, dir+match)
			}
		}
	}
	if s.Find != nil {
		paths = append(paths, s.Find(site)...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

// Sockets returns those of its [Service.Places] that exist, and those of the
// [Listening] sockets that have one of its Names.
func (s Service) Sockets(site Site, listening []string) (routes []fspath.Route) {
	paths := s.paths(site)
	for _, path := range listening {
		if slices.ContainsFunc(s.Names, func(pattern string) bool {
			matches, _ := filepath.Match(pattern, filepath.Base(path))
			return matches
		}) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && (info.Mode().Type() == fs.ModeSocket || info.IsDir() && isForSockets(path)) {
			routes = append(routes, fspath.Follow(path))
		}
	}
	return routes
}

// IsSocket reports whether path leads to a socket.
func IsSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Type() == fs.ModeSocket
}

// Listening returns the paths that sockets are bound to, where the system tells.
func Listening() (paths []string) {
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		if _, path, found := strings.Cut(line, " /"); found {
			paths = append(paths, "/"+strings.TrimSuffix(path, "\n"))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// ClosedServiceAt returns the one of the [ClosedServices] that a resolved path belongs to.
func ClosedServiceAt(site Site, path string) (Service, bool) {
	for _, s := range ClosedServices {
		routes := slices.Concat(s.Places(site), s.Sockets(site, []string{path}))
		if slices.ContainsFunc(routes, func(r fspath.Route) bool { return fspath.Within(r.Path, path) }) {
			return s, true
		}
	}
	return Service{}, false
}

// SessionBus returns the address of the user's session bus, or "" if there is none.
func SessionBus(e environ.Env) string {
	if address := e.Get(BusVariable); strings.HasPrefix(address, "unix:") {
		return address
	} else if socket := Place(runtimeDir + "/bus").In(e); address == "" && IsSocket(socket) {
		return BusAddress(socket)
	}
	return ""
}
