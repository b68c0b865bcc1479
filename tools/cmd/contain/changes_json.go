package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/checkpoint/view"
)

func (h *history) printRunsJSON(runs []*store.Record) error {
	views := []view.Run{}
	for _, run := range runs {
		views = append(views, view.OfRun(h.History, run))
	}
	return printEscapedJSON(views)
}

// printEscapedJSON is printJSON for text that a command chose. JSON may hold
// some characters as they are that would steer a terminal.
func printEscapedJSON(v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	var escaped strings.Builder
	for _, r := range string(data) {
		if strconv.IsPrint(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return printJSON(json.RawMessage(escaped.String()))
}
