package layer

import (
	"os"
	"path/filepath"
	"strings"
)

// A mount is a line of mountinfo.
type mount struct {
	id, device string
	source     string // the directory of its file system that it shows
	path       string
	fileSystem string
	isWritable bool
}

func listMounts() ([]mount, error) {
	text, err := os.ReadFile("/proc/self/mountinfo")
	return parseMounts(string(text)), err
}

func parseMounts(text string) (mounts []mount) {
	const deviceField, sourceField, pathField, optionsField = 2, 3, 4, 5
	for line := range strings.Lines(text) {
		before, after, _ := strings.Cut(line, " - ")
		fileSystem, _, _ := strings.Cut(after, " ")
		if fields := strings.Split(before, " "); len(fields) > optionsField {
			mounts = append(mounts, mount{
				id: fields[0], device: fields[deviceField], source: unescape(fields[sourceField]), path: unescape(fields[pathField]),
				fileSystem: fileSystem, isWritable: strings.HasPrefix(fields[optionsField], "rw"),
			})
		}
	}
	return mounts
}

func unescape(path string) string {
	if !strings.Contains(path, `\`) {
		return path
	}
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace(path)
}

// firstAutomount passes over those that systemd sets up on nearly every machine,
// which no work needs.
func firstAutomount(mounts []mount) string {
	for _, m := range mounts {
		if m.fileSystem == "autofs" && !withinAny([]string{"/proc", "/sys", "/boot", "/efi"}, m.path) {
			return m.path
		}
	}
	return ""
}

// aliasesOf returns the other paths at which bind mounts show path, or something beneath it.
func aliasesOf(path string, mounts []mount) (aliases []string) {
	for _, own := range mounts {
		// The part of path that own shows, and where that is in the file system.
		part, source := own.path, own.source
		if within(own.path, path) {
			part, source = path, move(path, own.path, own.source)
		} else if !within(path, own.path) {
			continue
		}
		for _, other := range mounts {
			original, alias := part, other.path
			switch {
			case other == own || other.device != own.device:
				continue
			case within(other.source, source):
				alias = move(source, other.source, other.path)
			case within(source, other.source):
				original = move(other.source, source, part)
			default:
				continue
			}
			if !within(path, alias) && isSameFile(original, alias) { // either may be covered by a later mount
				aliases = append(aliases, alias)
			}
		}
	}
	return aliases
}

// move returns path with the directory from replaced by to.
func move(path, from, to string) string { return filepath.Join(to, strings.TrimPrefix(path, from)) }

func isSameFile(a, b string) bool {
	first, errA := os.Lstat(a)
	second, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
