package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

const modulePrefix = "github.com/contain/contain/"

func shortPath(pkg *types.Package) string { return strings.TrimPrefix(pkg.Path(), modulePrefix) }

func isPublic(pkg *types.Package) bool {
	return pkg.Name() != "main" && !slices.Contains(strings.Split(pkg.Path(), "/"), "internal")
}

// An api collects one line for each thing that an importer can rely on, worded
// so that a compatible change only ever adds lines.
type api struct {
	pkg   *types.Package
	lines []string
}

func exportedLines(pkg *types.Package) []string {
	a := &api{pkg: pkg}
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if !obj.Exported() {
			continue
		}
		switch obj := obj.(type) {
		case *types.Const:
			a.add("const %s %s = %s", name, a.text(obj.Type()), obj.Val().ExactString())
		case *types.Var:
			a.add("var %s %s", name, a.text(obj.Type()))
		case *types.Func:
			a.add("func %s%s", name, a.signature(obj))
		case *types.TypeName:
			a.addType(obj)
		}
	}
	return a.lines
}

func (a *api) add(format string, args ...any) {
	a.lines = append(a.lines, "go "+shortPath(a.pkg)+": "+fmt.Sprintf(format, args...))
}

func (a *api) addType(obj *types.TypeName) {
	name, t := obj.Name(), types.Unalias(obj.Type())
	if obj.IsAlias() {
		// Only a public type has its members recorded under its own name.
		if named, ok := t.(*types.Named); !ok || named.Obj().Exported() && isPublic(named.Obj().Pkg()) {
			a.add("type %s = %s", name, a.text(t))
			return
		}
	}
	head := a.text(obj.Type()) // with type parameters
	switch under := t.Underlying().(type) {
	case *types.Interface:
		// One line, because a new method breaks every implementation.
		var methods []string
		for m := range under.Methods() {
			methods = append(methods, m.Name()+a.signature(m))
		}
		if under.IsMethodSet() {
			a.add("type %s interface{%s}", head, strings.Join(methods, "; "))
		} else {
			a.add("type %s %s", head, a.text(under))
		}
		return
	case *types.Struct:
		a.add("type %s struct", head)
		if types.Comparable(t) {
			a.add("type %s is comparable", name)
		}
		a.addFields(name, under)
	default:
		a.add("type %s %s", head, a.text(under))
	}
	for receiver, t := range map[string]types.Type{name: t, "*" + name: types.NewPointer(t)} {
		for m := range types.NewMethodSet(t).Methods() {
			if m.Obj().Exported() {
				a.add("method (%s) %s%s", receiver, m.Obj().Name(), a.signature(m.Obj()))
			}
		}
	}
}

func (a *api) addFields(owner string, s *types.Struct) {
	for f := range s.Fields() {
		if f.Exported() {
			a.add("field %s.%s %s", owner, f.Name(), a.text(f.Type()))
		}
		if inner, ok := f.Type().Underlying().(*types.Struct); ok && f.Embedded() {
			a.addFields(owner, inner)
		}
	}
}

func (a *api) signature(f types.Object) string { return strings.TrimPrefix(a.text(f.Type()), "func") }

// text spells a type without the names of parameters, which are free to change.
func (a *api) text(t types.Type) string {
	sig, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, func(pkg *types.Package) string {
			if pkg == a.pkg {
				return ""
			}
			return shortPath(pkg)
		})
	}
	list := func(tuple *types.Tuple) (texts []string) {
		for v := range tuple.Variables() {
			texts = append(texts, a.text(v.Type()))
		}
		return texts
	}
	var typeParams []string
	for p := range sig.TypeParams().TypeParams() {
		typeParams = append(typeParams, a.text(p)+" "+a.text(p.Constraint()))
	}
	params := list(sig.Params())
	if last := len(params) - 1; sig.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "func"
	if typeParams != nil {
		text += "[" + strings.Join(typeParams, ", ") + "]"
	}
	text += "(" + strings.Join(params, ", ") + ")"
	results := strings.Join(list(sig.Results()), ", ")
	if sig.Results().Len() > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace(text + " " + results)
}
