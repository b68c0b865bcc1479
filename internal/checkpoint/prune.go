package checkpoint

import (
	"context"
	"slices"

	"github.com/contain/contain/internal/checkpoint/store"
)

// A Holding is what the store has of one checkout.
type Holding struct {
	Root string
	Runs int
	// Bytes leaves out what a checkout with a later run has too.
	Bytes int64
	// ToDrop are the runs that the prune would remove.
	ToDrop []*store.Record
}

// An Inventory is what the store holds, and what a prune would free.
type Inventory struct {
	store.Space
	Checkouts []Holding // the one with the latest run first
	Freeable  int64
}

// Inventory plans a prune of the runs that drop chooses. It spares those that are going on.
func (h *History) Inventory(budget int64, drop func(*store.Record) bool) (Inventory, error) {
	inventory := Inventory{Space: h.store.Space(budget)}
	inventory.Freeable = inventory.Held
	all, kept := h.store.NewTally(), h.store.NewTally()
	var order []store.Checkout
	for r := range h.store.Sound(store.Filter{}) {
		i := slices.Index(order, r.Checkout)
		if i < 0 {
			i, order = len(order), append(order, r.Checkout)
			inventory.Checkouts = append(inventory.Checkouts, Holding{Root: string(r.Root)})
		}
		holding := &inventory.Checkouts[i]
		bytes, err := all.Add(r)
		holding.Runs, holding.Bytes = holding.Runs+1, holding.Bytes+bytes
		if drop(r) && !h.store.IsClaimed(r) {
			holding.ToDrop = append(holding.ToDrop, r)
		} else if err == nil {
			bytes, err = kept.Add(r)
			inventory.Freeable -= bytes
		}
		if err != nil {
			return Inventory{}, err
		}
	}
	return inventory, nil
}

// Drop removes runs, unless they are going on, and returns how much room that freed. It closes the history.
func (h *History) Drop(ctx context.Context, runs []*store.Record) (freed int64, err error) {
	defer h.report(func() string { return "freeing room in the store of checkpoints" })()
	held := h.store.Space(0).Held
	err = h.store.Drop(ctx, runs)
	if err != nil {
		return 0, err
	}
	reopened, err := h.open(ctx)
	if err != nil {
		return 0, err
	}
	defer reopened.Close()
	return max(held-reopened.store.Space(0).Held, 0), nil
}
