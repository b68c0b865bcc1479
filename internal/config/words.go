package config

import (
	"fmt"
	"strings"

	"github.com/docker/go-units"
	"github.com/contain/contain/core"
)

// ParseMode reads an on-off setting, of a flag or a key, as people type it.
func ParseMode(word string) (core.Mode, error) {
	switch strings.ToLower(word) {
	case "on", "true", "yes", "1", "require":
		return core.ModeRequire, nil
	case "off", "false", "no", "0":
		return core.ModeOff, nil
	case "auto":
		return core.ModeAuto, nil
	}
	return "", fmt.Errorf("%q is not one of on, off and auto", word)
}

// ParseSwitch is [ParseMode] for a setting that every machine can give, and that so has no auto.
func ParseSwitch(word string) (*bool, error) {
	mode, err := ParseMode(word)
	if err != nil || mode == core.ModeAuto {
		return nil, fmt.Errorf("%q is neither on nor off", word)
	}
	on := mode.On()
	return &on, nil
}

// ParseSize reads a number of bytes, such as 500MB or 1.5GiB. Each unit is 1,024 of the one before.
func ParseSize(text string) (int64, error) {
	size, err := units.RAMInBytes(text)
	if err != nil || size <= 0 {
		return 0, fmt.Errorf("%q is not a size, such as 50GB", text)
	}
	return size, nil
}

// Isolate applies one value of --isolate, or of its config key, to o.
func Isolate(o *Options, kind string) error {
	switch strings.ToLower(kind) {
	case "signals":
		o.IsolateSignals = core.ModeRequire
	case "sockets":
		o.IsolateSockets = core.ModeRequire
	case "none":
		o.IsolateSignals, o.IsolateSockets = core.ModeOff, core.ModeOff
	default:
		return fmt.Errorf("cannot isolate %q: choose from signals, sockets and none", kind)
	}
	return nil
}
