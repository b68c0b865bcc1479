package jsonc

import (
	"reflect"
	"testing"
)

func TestDecodeGivesTheCleanFilesResult(t *testing.T) {
	want := map[string]any{"url": `http://a/*b*/",}`, "list": []any{true}}
	const url = `"url": "http://a/*b*/\",}"`
	for _, text := range []string{
		`{` + url + `, "list": [true]}`,
		"\ufeff{" + url + ",\r\n\"list\": [true]}\r\n",
		"// a \"quote\r\n{" + url + ", /* two\nlines */ \"list\": [true]} // the end",
		`{` + url + `, "list": [true,], /* last */ }`,
	} {
		got, err := Decode([]byte(text))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Decode(%q) = %v, %v", text, got, err)
		}
	}
}

func TestDecodeRefusesWhatIsNoObject(t *testing.T) {
	for _, text := range []string{"", "[]", `{"a": 1 /* open`, `{"a": 1/**/2}`, `{"a": "open}`} {
		if got, err := Decode([]byte(text)); err == nil {
			t.Errorf("Decode(%q) = %v, want an error", text, got)
		}
	}
}
