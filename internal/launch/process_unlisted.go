//go:build !linux && !darwin

package launch

import (
	"errors"
	"os"
)

// These systems never contain a command. Only the command itself is ended.

func notifyAndSettle(c chan<- os.Signal, signals []os.Signal) { notify(c, signals) }

func awaitExit(int) error { return errors.ErrUnsupported }

func listProcesses() ([]process, error) { return nil, errors.ErrUnsupported }

func readProcess(int) (process, error) { return process{}, errors.ErrUnsupported }
