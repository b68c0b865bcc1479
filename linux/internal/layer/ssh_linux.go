package layer

// In a user namespace, root's files seem to belong to nobody. ssh refuses to start
// if a config file belongs to anyone but root and the user. So each such file is
// covered with a read-only copy that is the user's.
// An Include with a % token or a variable is not followed.

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Bounds on what a config can make a launch read.
const (
	maxSSHConfigs    = 256
	maxSSHConfigSize = 1 << 20
)

// sshConfigsOfRoot returns root's files among those whose owner ssh checks: the
// user's config, and all that it or the system's config includes.
func sshConfigsOfRoot() []string {
	home, _ := os.UserHomeDir()
	search := sshSearch{home: home}
	search.followIncludes("/etc/ssh/ssh_config", "/etc/ssh")
	if filepath.IsAbs(home) {
		search.visit(home+"/.ssh/config", home+"/.ssh")
	}
	return search.ofRoot
}

type sshSearch struct {
	home         string
	seen, ofRoot []string
}

// visit looks at one config file. Its relative includes start from base.
func (s *sshSearch) visit(name, base string) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSSHConfigSize {
		return
	}
	path, err := filepath.EvalSymlinks(name)
	if err != nil || slices.Contains(s.seen, path) || len(s.seen) == maxSSHConfigs {
		return
	}
	s.seen = append(s.seen, path)
	// A file that others can write is refused outside too, and a copy would hide that.
	othersCanWrite := info.Mode()&0o022 != 0
	if info.Sys().(*syscall.Stat_t).Uid == 0 && !othersCanWrite {
		s.ofRoot = append(s.ofRoot, path)
	}
	s.followIncludes(path, base)
}

func (s *sshSearch) followIncludes(path, base string) {
	text, _ := os.ReadFile(path)
	for _, pattern := range includePatterns(string(text)) {
		if rest, inHome := strings.CutPrefix(pattern, "~/"); inHome {
			pattern = filepath.Join(s.home, rest)
		} else if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(base, pattern)
		}
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			s.visit(name, base)
		}
	}
}

// includePatterns returns the arguments of each line like `Include a "b c"` or `include=a`.
func includePatterns(config string) (patterns []string) {
	const keyword = "include"
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		end := strings.IndexAny(line, " \t=")
		if end < 0 || !strings.EqualFold(line[:end], keyword) {
			continue
		}
		for i, part := range strings.Split(strings.TrimLeft(line[end:], " \t="), `"`) {
			if quoted := i%2 == 1; quoted {
				patterns = append(patterns, part)
			} else {
				patterns = append(patterns, strings.Fields(part)...)
			}
		}
	}
	return patterns
}

// copyFiles copies each file to memory, and returns the mounts that put the copies
// in their place. It passes over a file that it cannot read, as ssh cannot either.
func copyFiles(paths []string, memory int, open *descriptors) (copies []attachment) {
	for i, path := range paths {
		name := "copy" + strconv.Itoa(i)
		text, err := os.ReadFile(path)
		if err != nil || os.WriteFile(descriptorPath(memory)+"/"+name, text, 0o644) != nil {
			continue
		}
		if tree, err := open.keep(cloneReadOnly(memory, name)); err == nil {
			copies = append(copies, attachment{tree: tree, path: path})
		}
	}
	return copies
}
