// Package warn judges the facts in a store, and raises warnings.
//
// Each rule is a function in a file of its own. It reports what is wrong now,
// and the [Judge] works out what is new and what has cleared.
package warn

import (
	"cmp"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
)

// maxHistory is the number of cleared warnings kept.
const maxHistory = 256

// Warning is one kind of fault in one group.
type Warning struct {
	Kind Kind
	// Message says what is wrong, and Evidence gives the figures.
	Message, Evidence string
	// Cause names who is to blame, where that is someone other than the group.
	Cause string
	// Related is a second stack that explains the fault, and RelatedAs says what it is.
	Related   symbol.Stack
	RelatedAs string

	Group uint32
	Name  string
	// Task is the member that shows the fault best, or 0.
	Task     uint64
	Location *symbol.Frame
	Stack    symbol.Stack

	Active bool
	// Raised and Cleared are the latest such times, on the elapsed clock.
	Raised, Cleared time.Duration
	// Times counts how often it has been raised.
	Times int

	// weight picks the worst when a rule finds several faults in one group.
	weight float64
}

type key struct {
	kind  Kind
	group uint32
}

// Judge keeps the warnings of one store.
type Judge struct {
	config   Config
	session  uint64
	warnings []Warning
	memory   map[Kind]runs
}

// NewJudge returns a judge that has raised nothing.
func NewJudge(config Config) *Judge { return &Judge{config: config, memory: map[Kind]runs{}} }

// Clone returns a judge that goes its own way from here.
func (j *Judge) Clone() *Judge {
	c := *j
	c.memory = map[Kind]runs{}
	for kind, kept := range j.memory {
		c.memory[kind] = runs{}
		for group, run := range kept {
			c.memory[kind][group] = slices.Clone(run)
		}
	}
	return &c
}

// Warnings returns the active ones, the gravest kinds first, and then those
// that have cleared, the latest first. The list is never changed afterwards.
func (j *Judge) Warnings() []Warning { return j.warnings }

// Review judges s, which has just taken in a whole update. It returns the warnings newly raised.
func (j *Judge) Review(s *store.Store) (raised []Warning) {
	if session := s.Target.GetSession(); session != j.session {
		j.session, j.warnings, j.memory = session, nil, map[Kind]runs{}
	}
	if s.Now == s.Previous {
		return nil // nothing was observed, so nothing can have begun or ended
	}
	p := pass{Store: s, memory: j.memory, config: &j.config, found: map[key]Warning{}, active: map[key]*Warning{}}
	for i := range j.warnings {
		if w := &j.warnings[i]; w.Active {
			p.active[key{w.Kind, w.Group}] = w
		}
	}
	for _, r := range rules {
		p.kind = r.kind
		r.check(&p)
	}

	next := make([]Warning, 0, len(j.warnings)+len(p.found))
	for _, old := range j.warnings {
		k := key{old.Kind, old.Group}
		w, found := p.found[k]
		switch {
		case found && old.Active:
			w.Raised, w.Times = old.Raised, old.Times
			delete(p.found, k)
			next = append(next, w)
		case found:
			w.Times += old.Times
			p.found[k] = w
		case old.Active:
			old.Active, old.Cleared = false, s.Elapsed
			fallthrough
		default:
			next = append(next, old)
		}
	}
	for _, w := range p.found {
		raised = append(raised, w)
	}
	slices.SortFunc(raised, byUrgency)
	next = append(next, raised...)
	slices.SortFunc(next, byUrgency)
	j.warnings = next[:min(len(next), len(Active(next))+maxHistory)]
	return raised
}

// Active returns the active ones of a judge's warnings.
func Active(warnings []Warning) []Warning {
	if i := slices.IndexFunc(warnings, func(w Warning) bool { return !w.Active }); i >= 0 {
		return warnings[:i]
	}
	return warnings
}

func byUrgency(a, b Warning) int {
	switch {
	case a.Active && !b.Active:
		return -1
	case b.Active && !a.Active:
		return 1
	}
	return cmp.Or(cmp.Compare(b.Cleared, a.Cleared), cmp.Compare(a.Kind.rank(), b.Kind.rank()), cmp.Compare(a.Group, b.Group))
}
