package main

import "testing"

func TestTheDocsTablesMatchTheCatalogue(t *testing.T) {
	for _, table := range tables {
		old, fresh, err := table.refresh("../../..")
		if err != nil {
			t.Error(err)
		} else if old != fresh {
			t.Errorf("%s is stale; run: go run ./tools/workshop/doctables", table.path())
		}
	}
}
