package main

import (
	"go/types"
	"regexp"
	"slices"
	"strings"
)

const modulePrefix = "github.com/contain/contain/"

func shortPath(pkg *types.Package) string { return strings.TrimPrefix(pkg.Path(), modulePrefix) }

func isPublic(pkg *types.Package) bool {
	return pkg.Name() != "main" && !slices.Contains(strings.Split(pkg.Path(), "/"), "internal")
}

// An api collects the exported names of one package, worded so that a compatible
// change only ever adds entries.
type api struct {
	pkg     *types.Package
	aliases map[string]string // the package's names for types that are declared elsewhere
	entries []entry
}

func exportedNames(pkg *types.Package) []entry {
	a := &api{pkg: pkg, aliases: map[string]string{}}
	var exported []types.Object
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if !obj.Exported() {
			continue
		}
		exported = append(exported, obj)
		if typeName, ok := obj.(*types.TypeName); ok && typeName.IsAlias() {
			a.aliases[types.Unalias(obj.Type()).String()] = name
		}
	}
	for _, obj := range exported {
		switch obj := obj.(type) {
		case *types.Const:
			a.add(obj.Name(), "const "+a.text(obj.Type())+" = "+obj.Val().ExactString())
		case *types.Var:
			a.add(obj.Name(), "var "+a.text(obj.Type()))
		case *types.Func:
			a.add(obj.Name(), a.text(obj.Type()))
		case *types.TypeName:
			a.addType(obj.Name(), types.Unalias(obj.Type()))
		}
	}
	return a.entries
}

func (a *api) add(name, meaning string) {
	a.entries = append(a.entries, entry{shortPath(a.pkg) + "." + name, meaning})
}

func (a *api) addType(name string, t types.Type) {
	switch under := t.Underlying().(type) {
	case *types.Interface:
		// One entry, because a new method breaks every implementation.
		var methods []string
		for m := range under.Methods() {
			methods = append(methods, m.Name()+strings.TrimPrefix(a.text(m.Type()), "func"))
		}
		a.add(name, "type interface{"+strings.Join(methods, "; ")+"}")
		return
	case *types.Struct:
		a.add(name, "type struct")
		a.addFields(name, under)
	default:
		a.add(name, "type "+a.text(under))
	}
	for kind, receiver := range map[string]types.Type{"method ": t, "pointer method ": types.NewPointer(t)} {
		for m := range types.NewMethodSet(receiver).Methods() {
			if m.Obj().Exported() {
				a.add(name+"."+m.Obj().Name(), kind+a.text(m.Obj().Type()))
			}
		}
	}
}

func (a *api) addFields(owner string, s *types.Struct) {
	for f := range s.Fields() {
		if f.Exported() {
			a.add(owner+"."+f.Name(), "field "+a.text(f.Type()))
		}
		if inner, ok := f.Type().Underlying().(*types.Struct); ok && f.Embedded() {
			a.addFields(owner, inner)
		}
	}
}

var qualifiedName = regexp.MustCompile(`[\w./-]+\.(\w+)`)

// text spells a type without what is free to change: the names of parameters,
// and the package that declares a type.
func (a *api) text(t types.Type) string {
	sig, ok := t.(*types.Signature)
	if !ok {
		return qualifiedName.ReplaceAllStringFunc(t.String(), func(name string) string {
			if alias, ok := a.aliases[name]; ok {
				return alias
			}
			return qualifiedName.ReplaceAllString(name, "$1")
		})
	}
	list := func(tuple *types.Tuple) (texts []string) {
		for v := range tuple.Variables() {
			texts = append(texts, a.text(v.Type()))
		}
		return texts
	}
	params := list(sig.Params())
	if last := len(params) - 1; sig.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	results := strings.Join(list(sig.Results()), ", ")
	if sig.Results().Len() > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace("func(" + strings.Join(params, ", ") + ") " + results)
}
