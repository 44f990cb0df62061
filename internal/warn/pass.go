package warn

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/store"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// pass is what a rule works with during one review.
type pass struct {
	*store.Store
	config *Config
	kind   Kind
	// active is from the review before.
	active map[key]*Warning
	found  map[key]Warning
	memory map[Kind]runs
}

// judges reports whether the current rule applies to g.
func (p *pass) judges(g *store.Group) bool {
	excused := p.kind == NeverYielded || p.kind == LongPolls || p.kind == BlockingCall ||
		g.GetKind() == pb.Kind_KIND_TOKIO && (p.kind == SelfWakes || p.kind == LostWaker || p.kind == LargeFuture)
	if excused && g.GetBlocking() {
		return false
	}
	return g.IsApp() && g.Stats != nil && p.config.raises(p.kind, g.GetName())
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
			if !keep(site.Wait) || site.Stats == nil {
				continue
			}
			if g := p.Group(site.Group); p.judges(g) && !yield(site, g) {
				return
			}
		}
	}
}

// justEnded yields the new episodes of one kind that lasted at least length.
func (p *pass) justEnded(kind pb.EpisodeKind, length time.Duration) iter.Seq[*pb.Episode] {
	return func(yield func(*pb.Episode) bool) {
		for _, e := range p.NewEpisodes() {
			// A first snapshot brings old episodes, from before this viewer came.
			old := p.Previous == 0 && p.Now-time.Duration(e.GetEndNs()) > 2*time.Second
			if e.GetKind() == kind && time.Duration(e.GetLengthNs()) >= length && !old && p.judges(p.Group(e.GetGroup())) && !yield(e) {
				return
			}
		}
	}
}

// maxRemembered is the number of episodes kept for one rule and group.
const maxRemembered = 128

// runs is the episodes that a rule is keeping, by group.
type runs map[uint32][]*pb.Episode

// lately returns the episodes of the given kinds that lasted at least length and
// ended within window. A rule calls it at every review, or not at all.
func (p *pass) lately(length, window time.Duration, kinds ...pb.EpisodeKind) runs {
	if p.memory[p.kind] == nil {
		p.memory[p.kind] = runs{}
	}
	kept := p.memory[p.kind]
	for _, kind := range kinds {
		for e := range p.justEnded(kind, length) {
			kept[e.GetGroup()] = append(kept[e.GetGroup()], e)
		}
	}
	for group, run := range kept {
		run = slices.DeleteFunc(run, func(e *pb.Episode) bool { return time.Duration(e.GetEndNs()) <= p.Now-window })
		if kept[group] = run[max(0, len(run)-maxRemembered):]; len(run) == 0 {
			delete(kept, group)
		}
	}
	return kept
}

func longest(run []*pb.Episode) *pb.Episode {
	return slices.MaxFunc(run, func(a, b *pb.Episode) int { return cmp.Compare(a.GetLengthNs(), b.GetLengthNs()) })
}

// busiestSite returns the site of g with the highest score above 0, or a blank one.
func (p *pass) busiestSite(g *store.Group, score func(*store.Site) int64) *store.Site {
	best, highest := p.Site(0), int64(0)
	for _, id := range g.Sites {
		if n := score(p.Site(id)); n > highest {
			best, highest = p.Site(id), n
		}
	}
	return best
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
