package main

import (
	"cmp"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// documents lists each JSON output and the type that it is encoded from.
var documents = []struct{ name, pkg, typ string }{
	{"policy", "tools/internal/policyview", "View"},
	{"changes", "tools/cmd/contain", "changesJSON"},
	{"doctor", "tools/internal/doctor", "Report"},
	{"event", "ralphint", "Event"},
}

func jsonLines(packages []*types.Package) ([]string, error) {
	var lines []string
	for _, d := range documents {
		i := slices.IndexFunc(packages, func(pkg *types.Package) bool { return shortPath(pkg) == d.pkg })
		if i < 0 || packages[i].Scope().Lookup(d.typ) == nil {
			return nil, fmt.Errorf("%s has no type %s; correct the table in apicheck/json.go", d.pkg, d.typ)
		}
		lines = append(lines, valueLines("json "+d.name+": ", packages[i].Scope().Lookup(d.typ).Type(), "")...)
	}
	return lines, nil
}

// valueLines describes a value as encoding/json writes it. Go's names for its
// types and fields do not appear, so they stay free to change.
func valueLines(path string, t types.Type, note string) []string {
	if m := types.NewMethodSet(t); m.Lookup(nil, "MarshalText") != nil {
		return []string{path + " string" + note}
	}
	switch t := t.Underlying().(type) {
	case *types.Pointer:
		return valueLines(path, t.Elem(), cmp.Or(note, ", or null"))
	case *types.Slice:
		return append(valueLines(path+"[]", t.Elem(), ""), path+" array"+note)
	case *types.Map:
		return append(valueLines(path+".*", t.Elem(), ""), path+" object"+note)
	case *types.Struct:
		lines := fieldLines(path, t)
		if note != "" {
			lines = append(lines, path+" object"+note)
		}
		return lines
	case *types.Basic:
		if t.Info()&types.IsNumeric != 0 {
			return []string{path + " number" + note}
		}
	}
	return []string{path + " " + t.Underlying().String() + note}
}

func fieldLines(path string, s *types.Struct) (lines []string) {
	for i := range s.NumFields() {
		f := s.Field(i)
		name, options, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get("json"), ",")
		note := ""
		if strings.Contains(options, "omit") {
			note = ", or absent"
		}
		if inner, ok := f.Type().Underlying().(*types.Struct); ok && f.Embedded() && name == "" {
			lines = append(lines, fieldLines(path, inner)...)
		} else if f.Exported() && name != "-" {
			lines = append(lines, valueLines(path+"."+cmp.Or(name, f.Name()), f.Type(), note)...)
		}
	}
	return lines
}
