// Package report watches a target for a while, and sums it up as text or JSON.
package report

import (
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
}

// Collect watches src, and returns a report of what it saw. If the target goes
// away early, the report covers what there was, and its Notice says so.
func Collect(ctx context.Context, src *source.Source, options Options) (*Report, error) {
	state, judge := store.New(), warn.NewJudge(options.Warnings)
	// base is the state on arrival, if someone else was already watching.
	base := store.New()
	err := src.For(ctx, options.For, func(u *pb.Update) error {
		if err := state.Apply(u); err != nil || !state.Whole() {
			return err
		}
		if state.Target.GetSession() != base.Target.GetSession() {
			if base = store.New(); src.Live && state.Now > 0 {
				base = state.Clone()
			}
			base.Target = state.Target
		}
		judge.Review(state)
		return nil
	})
	if state.Now == base.Now && (err != nil || src.Live) {
		return nil, nothingSeen(src, state, err)
	}
	if err != nil && !src.Live && !errors.Is(err, context.Canceled) {
		return nil, err
	}
	r := build(state, base, judge.Warnings(), options.All)
	if err != nil && !errors.Is(err, context.Canceled) {
		r.Notice = "ended early: " + err.Error()
	}
	return r, nil
}

func nothingSeen(src *source.Source, state *store.Store, err error) error {
	switch {
	case state.Notice != "":
		return fmt.Errorf("%s was not traced: %s", src.Name, state.Notice)
	case err != nil:
		return err
	default:
		return fmt.Errorf("%s was not traced in that time; watch it for longer", src.Name)
	}
}
