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
	{"changes", "internal/checkpoint/view", "Changes"},
	{"doctor", "tools/internal/doctor", "Report"},
	{"event", "ralphint", "Event"},
}

func jsonNames(packages []*types.Package) ([]entry, error) {
	var entries []entry
	for _, d := range documents {
		i := slices.IndexFunc(packages, func(pkg *types.Package) bool { return shortPath(pkg) == d.pkg })
		if i < 0 || packages[i].Scope().Lookup(d.typ) == nil {
			return nil, fmt.Errorf("%s has no type %s; correct the table in apicheck/json.go", d.pkg, d.typ)
		}
		entries = append(entries, valueNames("json "+d.name, packages[i].Scope().Lookup(d.typ).Type())...)
	}
	return entries, nil
}

// valueNames describes a value as encoding/json writes it. Go's names for its
// types and fields do not appear, so they stay free to change.
func valueNames(path string, t types.Type) []entry {
	if types.NewMethodSet(t).Lookup(nil, "MarshalText") != nil {
		return []entry{{path, "string"}}
	}
	switch t := t.Underlying().(type) {
	case *types.Pointer:
		return valueNames(path, t.Elem())
	case *types.Slice:
		return valueNames(path+"[]", t.Elem())
	case *types.Map:
		return valueNames(path+"{}", t.Elem())
	case *types.Struct:
		return append(fieldNames(path, t), entry{path, "object"})
	case *types.Basic:
		if t.Info()&types.IsNumeric != 0 {
			return []entry{{path, "number"}}
		}
	}
	return []entry{{path, t.Underlying().String()}}
}

func fieldNames(path string, s *types.Struct) (entries []entry) {
	for i := range s.NumFields() {
		f := s.Field(i)
		name, _, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get("json"), ",")
		if inner, ok := f.Type().Underlying().(*types.Struct); ok && f.Embedded() && name == "" {
			entries = append(entries, fieldNames(path, inner)...)
		} else if f.Exported() && name != "-" {
			entries = append(entries, valueNames(path+"."+cmp.Or(name, f.Name()), f.Type())...)
		}
	}
	return entries
}
