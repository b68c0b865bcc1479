package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/contain/contain/internal/checkpoint"
	"github.com/contain/contain/internal/checkpoint/store"
	"github.com/contain/contain/internal/config"
	"github.com/contain/contain/internal/environ"
	"github.com/contain/contain/internal/fspath"
	"github.com/contain/contain/internal/scratch"
	"github.com/contain/contain/internal/term"
	"github.com/spf13/pflag"
)

const pruneExamples = `  contain prune
  contain prune --all --root ~/src/old-project
  contain prune --yes --json
`

// holdings are what contain keeps for its user, in the shape of prune's JSON.
type holdings struct {
	Store     string         `json:"store"`
	Bytes     int64          `json:"bytes"`
	Budget    int64          `json:"budget"`
	Checkouts []heldCheckout `json:"checkouts"`
	TempFiles []heldTemp     `json:"temp_files"`
	Freeable  int64          `json:"freeable"`
	Freed     int64          `json:"freed"`

	runs  []*store.Record // to drop
	temps []scratch.Kept  // to remove
}

type heldCheckout struct {
	Root   string `json:"root"`
	Runs   int    `json:"runs"`
	Bytes  int64  `json:"bytes"`
	ToDrop int    `json:"runs_to_drop"`
}

type heldTemp struct {
	Path   string    `json:"path"`
	Since  time.Time `json:"since"`
	Bytes  int64     `json:"bytes"`
	ToDrop bool      `json:"to_drop"`
}

type pruner struct {
	yes, all, asJSON bool
	root             string
	user             checkpoint.User
	history          *checkpoint.History // nil if there is no store
}

func definePrune(flags *pflag.FlagSet) func([]string) error {
	p := new(pruner)
	flags.BoolVar(&p.yes, "yes", false, "free the room without asking")
	flags.BoolVar(&p.all, "all", false, "also drop recent runs and temp files, which may hold the only copy of something")
	flags.StringVar(&p.root, "root", "", "drop only what belongs to checkouts in this `DIR`, which need not exist any more")
	flags.BoolVar(&p.asJSON, "json", false, "print JSON")
	return func(args []string) (err error) {
		if len(args) > 0 {
			return errors.New("prune takes no arguments; name a checkout with --root")
		}
		if p.root != "" {
			p.root = fspath.Resolve(absolute(p.root))
		}
		ctx := untilInterrupted()
		p.user = checkpoint.User{Env: environ.Own(), Progress: notice}
		if p.history, err = checkpoint.Open(ctx, p.user); err == nil {
			defer p.history.Close()
		} else if !errors.Is(err, checkpoint.ErrNoRuns) {
			return err
		}
		return p.run(ctx)
	}
}

func (p *pruner) run(ctx context.Context) error {
	held, err := p.look()
	if err == nil && !p.asJSON {
		err = p.print(held)
	}
	if err != nil {
		return err
	}
	isWorthIt := len(held.runs)+len(held.temps) > 0 || held.Freeable > held.Bytes/10+1<<20
	switch {
	case p.yes || (isWorthIt && !p.asJSON && term.IsTerminal(os.Stdin) && term.Ask(ctx, "free about "+checkpoint.ShowSize(held.Freeable)+"?")):
		if held.Freed, err = p.free(ctx, held); err == nil && !p.asJSON {
			term.Say("freed %s", checkpoint.ShowSize(held.Freed))
		}
	case p.asJSON:
	case isWorthIt:
		term.Say("nothing was freed; --yes frees about %s", checkpoint.ShowSize(held.Freeable))
	case !p.all && held.Bytes > 0:
		term.Say("all of this is recent, and may be the only copy of something; to drop it all the same: contain prune --all")
	}
	if err == nil && p.asJSON {
		return printEscapedJSON(held)
	}
	return err
}

func (p *pruner) covers(path string) bool { return p.root == "" || fspath.Within(p.root, path) }

func (p *pruner) look() (holdings, error) {
	held := holdings{Store: p.user.Dir(), Checkouts: []heldCheckout{}, TempFiles: []heldTemp{}}
	cwd, _ := workingDir() // it only adds a place to look
	roots := []string{cwd, p.root}
	if p.history != nil {
		inventory, err := p.history.Inventory(configuredBudget(cwd), func(r *store.Record) bool {
			return p.covers(string(r.Root)) && (p.all || r.IsExpendable())
		})
		if err != nil {
			return holdings{}, err
		}
		held.Bytes, held.Budget, held.Freeable = inventory.Held, inventory.Budget, inventory.Freeable
		for _, c := range inventory.Checkouts {
			held.Checkouts = append(held.Checkouts, heldCheckout{Root: c.Root, Runs: c.Runs, Bytes: c.Bytes, ToDrop: len(c.ToDrop)})
			held.runs, roots = append(held.runs, c.ToDrop...), append(roots, c.Root)
		}
	}
	for _, kept := range scratch.ListKept(p.user.Env, roots...) {
		goes := p.covers(kept.Dir) && (p.all || kept.IsExpired())
		held.TempFiles = append(held.TempFiles, heldTemp{Path: kept.Dir, Since: kept.Since, Bytes: kept.Bytes, ToDrop: goes})
		if goes {
			held.temps, held.Freeable = append(held.temps, kept), held.Freeable+kept.Bytes
		}
	}
	return held, nil
}

// configuredBudget returns the one that a run in dir would have, or 0. A bad config
// is for a run to report, and must not stand in the way of freeing a disk.
func configuredBudget(dir string) int64 {
	file, _ := config.Load("")
	o, _ := file.Options(config.Selection{Root: dir})
	return o.CheckpointBudget
}

func (p *pruner) print(held holdings) error {
	show := func(path string) string { return checkpoint.ShowPath("", p.user.Home, path) }
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if len(held.Checkouts) == 0 {
		fmt.Fprintln(out, "No checkpoints are kept.")
	} else {
		fmt.Fprintf(out, "Checkpoints take %s of a budget of %s, in %s:\n", checkpoint.ShowSize(held.Bytes), checkpoint.ShowSize(held.Budget), show(held.Store))
	}
	for _, c := range held.Checkouts {
		runs := term.Count(c.Runs, "run")
		if c.ToDrop > 0 {
			runs += fmt.Sprintf(", %d to drop", c.ToDrop)
		}
		fmt.Fprintf(out, "  %s\t%s\t%s\n", checkpoint.ShowSize(c.Bytes), runs, show(c.Root))
	}
	if len(held.TempFiles) > 0 {
		fmt.Fprintln(out, "Temp files that runs have left:")
	}
	for _, temp := range held.TempFiles {
		since := showTime(temp.Since)
		if temp.ToDrop {
			since += ", to drop"
		}
		fmt.Fprintf(out, "  %s\t%s\t%s\n", checkpoint.ShowSize(temp.Bytes), since, show(temp.Path))
	}
	return out.Flush()
}

func (p *pruner) free(ctx context.Context, held holdings) (freed int64, err error) {
	if p.history != nil {
		freed, err = p.history.Drop(ctx, held.runs)
	}
	for _, kept := range held.temps {
		removeErr := kept.Remove()
		if err = errors.Join(err, removeErr); removeErr == nil {
			freed += kept.Bytes
		}
	}
	return freed, err
}
