package term

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
)

// Ask puts a question on stderr, and reports whether stdin answers yes before ctx ends.
func Ask(ctx context.Context, question string) bool {
	fmt.Fprintf(os.Stderr, "contain: %s [y/N] ", Escape(question))
	answer := make(chan string, 1)
	go func() {
		line, err := readLine(os.Stdin)
		if err != nil {
			fmt.Fprintln(os.Stderr) // Ctrl-D echoes no newline
		}
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line == "y" || line == "yes"
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
		return false
	}
}

// readLine reads a byte at a time: what follows the line is for the command.
func readLine(r io.Reader) (string, error) {
	var line []byte
	next := make([]byte, 1)
	for next[0] != '\n' {
		if _, err := io.ReadFull(r, next); err != nil {
			return string(line), err
		}
		line = append(line, next[0])
	}
	return string(line), nil
}
