package doctor

import "golang.org/x/sys/unix"

func setFlag(file string) error { return unix.Chflags(file, unix.UF_NODUMP) }

func fileSystemWarning(string) string { return "" }
