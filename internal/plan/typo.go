package plan

import "strings"

// isTypoOf reports whether typed is name in another case, with a suffix such as
// "-cli", or with one slip of the fingers. Short names are too close to
// everything for the last test.
func isTypoOf(typed, name string) bool {
	typed = strings.ToLower(typed)
	if typed == name || strings.HasPrefix(typed, name+"-") {
		return true
	}
	if len(name) < 5 {
		return false
	}
	// What is left between the common start and the common end is the slip.
	for typed != "" && name != "" && typed[0] == name[0] {
		typed, name = typed[1:], name[1:]
	}
	for typed != "" && name != "" && typed[len(typed)-1] == name[len(name)-1] {
		typed, name = typed[:len(typed)-1], name[:len(name)-1]
	}
	swapped := len(typed) == 2 && len(name) == 2 && typed[0] == name[1] && typed[1] == name[0]
	return len(typed) <= 1 && len(name) <= 1 || swapped
}
