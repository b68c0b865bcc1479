//go:build !linux && !darwin

package launch

import "errors"

// These systems never contain a command. Only the command itself is ended.

func awaitRunningHandlers() {}

func awaitExit(int) error { return errors.ErrUnsupported }

func listProcesses() ([]process, error) { return nil, errors.ErrUnsupported }

func readProcess(int) (process, error) { return process{}, errors.ErrUnsupported }
