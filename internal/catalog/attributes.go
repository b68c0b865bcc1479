package catalog

import (
	"slices"
	"strings"
)

// bookkeepingAttributes begin the names of extended attributes that the system or a
// background program sets and keeps up to date. A change to one is nobody's work.
var bookkeepingAttributes = []string{
	"security.selinux", "security.SMACK64", "security.ima", "security.evm", "trusted.",
	"system.nfs4_acl", "btrfs.", "user.overlay.", "user.fuseoverlayfs.", "user.containers.override_stat", "user.DOSATTRIB",
	"user.com.dropbox.", "com.dropbox.", "com.apple.fileprovider.", "com.docker.",
	"com.apple.provenance", "com.apple.macl", "com.apple.lastuseddate", "com.apple.TextEncoding",
}

// IsBookkeepingAttribute reports whether a checkpoint is to pass over an extended attribute.
func IsBookkeepingAttribute(name string) bool {
	return slices.ContainsFunc(bookkeepingAttributes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
