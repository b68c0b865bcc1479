package settings

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tailscale/hujson"
)

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// editJSON applies a JSON Patch (RFC 6902) to text, which is that of f.
func editJSON(text string, f, other File, key []string) (string, error) {
	document, err := hujson.Parse([]byte(cmp.Or(text, "{}\n")))
	if err != nil {
		return "", err
	}
	value := lookUp(other.tree, key)
	// A patch makes no parents, so those that are missing go into its value.
	for len(key) > 1 && lookUp(f.tree, key[:len(key)-1]) == nil {
		key, value = key[:len(key)-1], table{key[len(key)-1]: value}
	}
	pointer := ""
	for _, name := range key {
		pointer += "/" + pointerEscapes.Replace(name)
	}
	operation := table{"op": "add", "path": pointer, "value": value}
	if value == nil {
		operation = table{"op": "remove", "path": pointer}
	}
	patch, err := json.Marshal([]table{operation})
	if err != nil {
		return "", err
	}
	wasStandard := document.IsStandard()
	err = document.Patch(patch)
	if wasStandard {
		document.Standardize()
	}
	return string(document.Pack()), err
}
