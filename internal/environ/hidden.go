package environ

import "encoding/json"

// hiddenVariable tells contain, inside a run, what that run hides. It enforces nothing.
const hiddenVariable = "CONTAIN_HIDDEN"

// Hidden returns the paths that are hidden from a command with this environment.
func (e Env) Hidden() (paths []string) {
	_ = json.Unmarshal([]byte(e.Get(hiddenVariable)), &paths) // outside such a run it is empty
	return paths
}

// SetHidden records paths for [Env.Hidden].
func (e *Env) SetHidden(paths []string) {
	text, _ := json.Marshal(paths) // strings always encode
	e.Set(hiddenVariable, string(text))
}
