package core

import "os/user"

// accountHome returns the home that the system gives this user, or "". On macOS
// /etc/passwd lists no real users, and os/user asks the system without cgo.
func accountHome() string {
	account, err := user.Current()
	if err != nil {
		return ""
	}
	return account.HomeDir
}
