package linux

// Sentinel is the first argument of a program that was started as the helper.
const Sentinel = "--contain-helper"

func isHelper(argv []string) bool { return len(argv) > 1 && argv[1] == Sentinel }
