package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/contain/contain/internal/catalog"
)

const notTried = "Not tried"

func bindingRows() [][]string {
	rows := [][]string{{"Binding", "Grants", "Follows", "Measured with"}}
	for _, b := range catalog.Bindings {
		grants := code(defaults(b.Write))
		if len(b.Create) > 0 {
			grants += "; creates, but does not grant, " + code(defaults(b.Create))
		}
		rows = append(rows, []string{"`" + b.Name + "`", grants, follows(slices.Concat(b.Write, b.Create)), cmp.Or(b.Measured, notTried)})
	}
	return rows
}

func presetRows() [][]string {
	rows := [][]string{{"Preset", "In `dev`", "Grants", "Follows", "Measured with"}}
	for _, p := range catalog.Presets {
		var places []catalog.Place
		var grants []string
		if p.Summary != "" {
			grants = append(grants, p.Summary)
		}
		for _, store := range p.Stores {
			places = append(places, store.At)
			// A store without a default is only where a setting puts it.
			where := cmp.Or(code(defaults([]catalog.Place{store.At})), "Where set")
			grant := where + ": " + store.Reason
			if store.Irreplaceable != nil {
				grant += " (not all rebuildable)"
			}
			if store.NotTried {
				grant += " (not tried)"
			}
			grants = append(grants, grant)
		}
		inDev := "No"
		if p.InDev {
			inDev = "Yes"
		}
		rows = append(rows, []string{"`" + p.Name + "`", inDev, strings.Join(grants, "<br>"), follows(places), cmp.Or(p.Measured, notTried)})
	}
	return rows
}

func secretRows() [][]string {
	rows := [][]string{{"Hidden", "What it holds", "Left readable for"}}
	for _, p := range catalog.Presets {
		for _, s := range p.Secrets {
			where := code([]string{cmp.Or(s.At.Default(), "$"+s.At.Variable())})
			if s.Holding != nil {
				where += ", each file with " + strings.ReplaceAll(code(s.Holding), ", ", " or ")
			}
			rows = append(rows, []string{where, s.Reason, code(slices.Concat(s.KeptFor, s.KeptBy))})
		}
	}
	return rows
}

func variableRows() [][]string {
	rows := [][]string{{"Variable", "For", "Set"}}
	for _, v := range catalog.TempVariables {
		when := "In every run"
		if v.OutsideOnly {
			when = "With scratch space outside"
		}
		if v.OrWith != nil {
			when += ", or with the preset " + strings.ReplaceAll(code(v.OrWith), ",", " or")
		}
		rows = append(rows, []string{"`" + v.Name + "`", v.For, when})
	}
	for _, standIn := range catalog.StandIns {
		place := code([]string{standIn.At.Default()})
		rows = append(rows, []string{"`" + standIn.Variable + "`", standIn.For, "If " + place + " is writable, and the usual place is not"})
	}
	for _, cache := range catalog.Caches {
		rows = append(rows, []string{"`" + cache.Variable + "`", "The cache " + code([]string{cache.At.Default()}), "If that cache is not writable"})
	}
	return rows
}

func defaults(places []catalog.Place) (paths []string) {
	for _, place := range places {
		if path := place.Default(); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func follows(places []catalog.Place) string {
	var settings []string
	for _, place := range places {
		for _, setting := range place.Follows() {
			if !slices.Contains(settings, setting) {
				settings = append(settings, setting)
			}
		}
	}
	return code(settings)
}

func code(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "`" + strings.Join(items, "`, `") + "`"
}

func socketRows() [][]string {
	rows := [][]string{{"Open", "Why", "Measured with"}}
	for _, s := range catalog.OpenServices {
		rows = append(rows, []string{s.Name, s.Reason, cmp.Or(s.Measured, notTried)})
	}
	return rows
}
