package catalog

import (
	"runtime"
	"slices"
	"strings"
)

// These have package managers copy from their stores. Through a hard link, an edit in
// the checkout would change the store and every project that shares the file.

// copyFrom returns value for a run that may write one of the stores.
func copyFrom(value string, stores ...Place) func(Temp) string {
	return func(t Temp) string {
		if t.AcceptsHardLinks || !slices.ContainsFunc(stores, t.canWrite) {
			return ""
		}
		return value
	}
}

var pnpmCopies = copyFrom("clone-or-copy", pnpmStore)

// pnpm10Copies is set only where it is needed, since npm 11 warns of it.
func pnpm10Copies(t Temp) string {
	if !hasPnpm10Store(pnpmStore.In(t.Env)) {
		return ""
	}
	return pnpmCopies(t)
}

// uvCopies leaves macOS alone, where uv clones.
func uvCopies(t Temp) string {
	if runtime.GOOS != "linux" {
		return ""
	}
	return copyFrom("copy", uvCache)(t)
}

// bunCopies is set only where nothing else stops the links. Programs that were
// compiled with some versions of bun take this variable for their own arguments.
func bunCopies(t Temp) string {
	if runtime.GOOS != "linux" || !t.canWrite(bunStore) || findProgram(t.Env, "bun") == "" || t.HasNamespaces() {
		return ""
	}
	return copyFrom(strings.TrimSpace(t.Env.Get("BUN_OPTIONS")+" --backend=copyfile"), bunStore)(t)
}
