package plan

import (
	"crypto/sha256"
	"fmt"

	"github.com/contain/contain/internal/catalog"
	"github.com/contain/contain/internal/fspath"
)

// IsNews reports whether a run should say or ask text. Of what a binding says only
// once, it records that the user has now heard it. `contain policy` always shows it.
func IsNews(p Plan, text string, owner *fspath.Owner) bool {
	if !p.once[text] {
		return true
	}
	sum := sha256.Sum256([]byte(text))
	mark := fspath.Resolve(catalog.OwnState(p.Env, "told", fmt.Sprintf("%x", sum[:16])))
	if !fspath.IsMissing(mark) {
		return mark == ""
	}
	_ = fspath.MakeFile(mark, owner) // without it, the user hears it again
	return true
}
