package ui

import (
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	"github.com/goconsole/goconsole/internal/warn"
)

// view is what pages draw from: the session's state, and the user's choices.
type view struct {
	*session.View
	*settings

	// These spare a long table from working out the same text for every row.
	cachedFor viewState
	places    map[*symbol.Frame]string
	kinds     map[uint32]string
}

// settings are the choices that apply to every page.
type settings struct {
	// all shows the runtime's goroutines and our own.
	all bool
	// recent shows figures of the last seconds, not of the whole time.
	recent bool
	// unfolded shows every frame of the standard library.
	unfolded bool
	// sources holds the lines of the files that have been shown.
	sources map[string][]string
	// retainFor is how long a task that has ended stays in the lists.
	retainFor time.Duration
	// hidden holds the names of columns turned off.
	hidden map[string]bool
}

// viewState changes whenever the rows of a table might.
type viewState struct {
	revision    uint64
	all, recent bool
}

func (v *view) state() viewState { return viewState{v.Revision, v.all, v.recent} }

// show points v at the session's latest.
func (v *view) show(latest *session.View) {
	v.View = latest
	if v.places != nil && v.cachedFor == v.state() {
		return
	}
	v.cachedFor, v.places, v.kinds = v.state(), map[*symbol.Frame]string{}, map[uint32]string{}
	for _, w := range warn.Active(v.Warnings) {
		v.kinds[w.Group] = strings.TrimPrefix(v.kinds[w.Group]+","+string(w.Kind), ",")
	}
}

// lists reports whether the tasks of g are shown.
func (v *view) lists(g *store.Group) bool { return g.IsApp() || v.all && g.ID != 0 }

func (v *view) place(f *symbol.Frame) string {
	place, ok := v.places[f]
	if !ok {
		place = f.Place()
		v.places[f] = place
	}
	return place
}

// name writes a group's name, marked if it has a warning.
func (v *view) name(group uint32) line {
	g := v.Group(group)
	switch {
	case v.kinds[group] != "":
		return styled("! "+g.GetName(), alarm)
	case !g.IsApp():
		return styled(g.GetName(), dim)
	default:
		return styled(g.GetName(), plain)
	}
}
