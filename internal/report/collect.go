// Package report watches a target for a while, and sums it up as text or JSON.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Options say what goes in a report.
type Options struct {
	// For is how long to watch, or 0 for until the target ends.
	For time.Duration
	// All adds the runtime's goroutines and our own.
	All      bool
	Warnings warn.Config
	// Raised, if set, is told of each new warning.
	Raised func(warn.Warning)
}

// lateStart is longer than the first update of a session covers.
const lateStart = 3 * time.Second

// maxParts bounds the processes in one report.
const maxParts = 4096

// Collect watches src, and returns a report of what it saw. If the target goes
// away early, the report covers what there was, and its Notice says so.
func Collect(ctx context.Context, src *source.Source, options Options) (*Report, error) {
	c := collector{options: options, shared: src.Shared, state: store.New(), base: store.New(), judge: warn.NewJudge(options.Warnings)}
	err := src.For(ctx, options.For, c.apply)
	notice := c.state.Notice
	c.finishPart()
	interrupted := errors.Is(err, context.Canceled)
	switch {
	case len(c.parts) > 0 && (err == nil || interrupted || src.Live):
	case len(c.parts) == 0 && src.Live && notice != "":
		return nil, fmt.Errorf("%s was not traced: %s", src.Name, notice)
	case err != nil:
		return nil, err
	case src.Live:
		return nil, fmt.Errorf("%w of %s", ErrNothing, src.Name)
	default:
		c.parts = append(c.parts, build(c.state, store.New(), c.judge.Warnings(), options.All))
	}
	r := merge(src.Name, c.parts)
	if err != nil && !interrupted {
		r.Notice = "ended early: " + err.Error()
	}
	return r, nil
}

// ErrNothing is returned for a live target that ended before it was traced.
var ErrNothing = errors.New("nothing was observed")

// collector makes one part for each process, so that their figures are never mixed.
type collector struct {
	options Options
	shared  bool
	// base is the state on arrival, if someone else was already watching.
	state, base *store.Store
	judge       *warn.Judge
	parts       []*Report
}

func (c *collector) apply(u *pb.Update) error {
	if target := u.GetTarget(); target != nil && target.GetSession() != c.state.Target.GetSession() {
		if c.finishPart(); len(c.parts) > maxParts {
			return fmt.Errorf("over the limit of %d processes in one report", maxParts)
		}
		c.base = store.New()
	}
	if err := c.state.Apply(u); err != nil || !c.state.Whole() {
		return err
	}
	// A recording begins part-way through a session if someone else was watching.
	late := c.state.Target.GetPid() != 0 && !c.state.Target.GetTokio() && c.state.Now > lateStart
	if (c.shared || late) && c.state.Updates == 1 && c.state.Now > 0 {
		c.base = c.state.Clone()
	}
	for _, w := range c.judge.Review(c.state) {
		if c.options.Raised != nil {
			c.options.Raised(w)
		}
	}
	return nil
}

func (c *collector) finishPart() {
	if c.state.Now > c.base.Now {
		c.parts = append(c.parts, build(c.state, c.base, c.judge.Warnings(), c.options.All))
	}
}

// merge lists the processes one after another, and marks each entry with its own.
func merge(name string, parts []*Report) *Report {
	if len(parts) == 1 {
		return parts[0]
	}
	all := Empty(name)
	for _, part := range parts {
		for _, w := range part.Warnings {
			w.Program, w.Raised = part.Program, w.Raised+all.Elapsed
			all.Warnings = append(all.Warnings, w)
		}
		for _, g := range part.Groups {
			g.Program = part.Program
			all.Groups = append(all.Groups, g)
		}
		for _, t := range part.Tasks {
			t.Program = part.Program
			all.Tasks = append(all.Tasks, t)
		}
		all.Executors, all.Channels = append(all.Executors, part.Executors...), append(all.Channels, part.Channels...)
		all.Elapsed, all.Observed, all.Notice = all.Elapsed+part.Elapsed, all.Observed+part.Observed, cmp.Or(part.Notice, all.Notice)
	}
	sortGroups(all.Groups)
	return all
}
