package warn

import (
	"iter"
	"time"

	"github.com/goconsole/goconsole/internal/store"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// pass is what a rule works with during one review.
type pass struct {
	*store.Store
	*Thresholds
	config *Config
	kind   Kind
	// active is from the review before.
	active map[key]*Warning
	found  map[key]Warning
}

// judges reports whether the current rule applies to g.
func (p *pass) judges(g *store.Group) bool {
	if g.GetBlocking() && (p.kind == NeverYielded || p.kind == LongPolls || p.kind == BlockingCall) {
		return false
	}
	return g.IsApp() && g.Stats != nil && !p.config.allows(p.kind, g.GetName())
}

// groups yields the groups that the current rule applies to.
func (p *pass) groups() iter.Seq[*store.Group] {
	return func(yield func(*store.Group) bool) {
		for i := range p.Groups {
			if g := &p.Groups[i]; p.judges(g) && !yield(g) {
				return
			}
		}
	}
}

// sites yields the wait sites of the groups that the current rule applies to.
func (p *pass) sites(keep func(pb.Wait) bool) iter.Seq2[*store.Site, *store.Group] {
	return func(yield func(*store.Site, *store.Group) bool) {
		for i := range p.Sites {
			site := &p.Sites[i]
			if g := p.Group(site.Group); site.Stats != nil && keep(site.Wait) && p.judges(g) && !yield(site, g) {
				return
			}
		}
	}
}

// episodes yields those of one kind that ended within span and lasted at least length.
func (p *pass) episodes(kind pb.EpisodeKind, span, length time.Duration) iter.Seq[*pb.Episode] {
	return func(yield func(*pb.Episode) bool) {
		for _, e := range p.Episodes {
			if e.GetKind() == kind && time.Duration(e.GetLengthNs()) >= length && time.Duration(e.GetEndNs()) > p.Now-span &&
				p.judges(p.Group(e.GetGroup())) && !yield(e) {
				return
			}
		}
	}
}

// justEnded yields the episodes of one kind that ended since the last review.
func (p *pass) justEnded(kind pb.EpisodeKind, length time.Duration) iter.Seq[*pb.Episode] {
	span := p.Now - p.Previous
	if p.Previous == 0 {
		// A snapshot brings old episodes, from before this viewer came.
		span = min(span, 2*time.Second)
	}
	return p.episodes(kind, span, length)
}

// standing returns the current rule's warning for g from the last review, or nil.
func (p *pass) standing(g *store.Group) *Warning { return p.active[key{p.kind, g.ID}] }

// raise reports a fault in g. Of several, the one of most weight is kept.
func (p *pass) raise(g *store.Group, w Warning) {
	k := key{p.kind, g.ID}
	if other, ok := p.found[k]; ok && (other.weight > w.weight || other.weight == w.weight && other.Task <= w.Task) {
		return
	}
	w.Kind, w.Group, w.Name = p.kind, g.ID, g.GetName()
	w.Active, w.Raised, w.Times = true, p.Elapsed, 1
	if w.Location == nil {
		w.Location = w.Stack.Location()
	}
	if w.Location == nil {
		w.Location = g.Location
	}
	p.found[k] = w
}
