package fromtokio

import (
	"cmp"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
)

// A site's stats list this many resources, and as many operations for each.
const sampleSize = 16

// site is the resources of one type that were made at one line.
type site struct {
	id         uint32
	resources  map[*resource]struct{}
	operations map[*operation]struct{}
	// These are of the operations that have ended.
	waits    int64
	waited   time.Duration
	lastWake time.Duration
	times    measure.Histogram
	changed  bool
}

type siteKey struct {
	kind  string
	place place
}

type resource struct {
	site       *site
	created    time.Duration
	attributes string
}

type operation struct {
	source, attributes string
	resource           *resource
	// task is nil until its first poll.
	task          *task
	created, busy time.Duration
	polls         int64
	inner         bool
}

type waitTable struct {
	sites      map[siteKey]*site
	defined    uint32
	resources  map[uint64]*resource
	operations map[uint64]*operation
	// dropped are kept to the end of the update, for the operations on them that it has.
	dropped []uint64
	// As for tasks.
	ended, lastEnded map[uint64]bool
}

func (w *waitTable) init() {
	w.sites, w.resources, w.operations = map[siteKey]*site{}, map[uint64]*resource{}, map[uint64]*operation{}
	w.ended, w.lastEnded = map[uint64]bool{}, map[uint64]bool{}
}

func (t *Translator) defineSite(def *pb.Site) uint32 {
	t.out.next.Sites = append(t.out.next.Sites, def)
	t.waits.defined++
	return t.waits.defined
}

func (t *Translator) announceResource(msg *tokiopb.Resource) {
	w, id := &t.waits, msg.GetId().GetId()
	key := siteKey{format.Clip(cmp.Or(msg.GetType(), "resource"), maxText), placeOf(msg.GetLocation())}
	if msg.GetInternal() {
		key.kind += " (inner)"
	}
	if w.resources[id] != nil {
		return
	}
	if len(w.resources) >= maxEntities || w.sites[key] == nil && len(w.sites) >= maxSites {
		t.overflow.Sites++
		return
	}
	if w.sites[key] == nil {
		w.sites[key] = &site{resources: map[*resource]struct{}{}, operations: map[*operation]struct{}{}}
		w.sites[key].id = t.defineSite(&pb.Site{Wait: pb.Wait_WAIT_RESOURCE, Resource: key.kind, Stack: t.out.place(key.place)})
	}
	r := &resource{site: w.sites[key], created: t.now}
	w.resources[id], r.site.resources[r], r.site.changed = r, struct{}{}, true
}

func (t *Translator) updateResource(id uint64, stats *tokiopb.ResourceStats) {
	r := t.waits.resources[id]
	if r == nil {
		return
	}
	if r.site.changed = true; stats.GetDropped() != nil {
		delete(r.site.resources, r)
		t.waits.dropped = append(t.waits.dropped, id)
	} else if stats.GetCreated() != nil {
		r.created, r.attributes = t.time(stats.GetCreated()), t.attributes(stats.GetAttributes())
	}
}

func (t *Translator) announceOperation(msg *tokiopb.Operation) {
	w, id := &t.waits, msg.GetId().GetId()
	if r := w.resources[msg.GetResource().GetId()]; r != nil && w.operations[id] == nil && !w.lastEnded[id] && len(w.operations) < maxEntities {
		w.operations[id] = &operation{source: shared(msg.GetSource()), resource: r, inner: msg.GetParent() != nil}
	}
}

func (t *Translator) updateOperation(id uint64, stats *tokiopb.OperationStats) {
	op := t.waits.operations[id]
	if op == nil || stats.GetCreated() == nil {
		return
	}
	s := op.resource.site
	s.changed, op.created = true, t.time(stats.GetCreated())
	if op.task != nil && op.task.waitsOn == op {
		op.task.waitsOn = nil
		t.tasks.touch(op.task)
	}
	if stats.GetDropped() != nil {
		end := max(t.time(stats.GetDropped()), op.created)
		s.waits, s.waited, s.lastWake = s.waits+1, s.waited+end-op.created, max(s.lastWake, end)
		s.times.Record(end - op.created)
		delete(s.operations, op)
		delete(t.waits.operations, id)
		t.waits.ended[id] = true
		return
	}
	op.polls, op.busy, op.attributes = amount(stats.GetPolls().GetPolls()), length(stats.GetPolls().GetBusy()), t.attributes(stats.GetAttributes())
	if op.task = t.tasks.bySpan[stats.GetTask().GetId()]; op.task == nil {
		delete(s.operations, op)
		return
	}
	if s.operations[op] = struct{}{}; !op.inner {
		op.task.waitsOn = op
		t.tasks.touch(op.task)
	}
}

func (t *Translator) addSiteStats(s *site) {
	stats := &pb.SiteStats{
		Site: s.id, AtNs: int64(t.now), Waits: s.waits, WaitNs: int64(s.waited), WaitTimes: s.times.Proto(),
		LastWakeNs: int64(s.lastWake), ResourceCount: int64(len(s.resources)),
	}
	sample := map[*resource]*pb.Resource{}
	include := func(r *resource) *pb.Resource {
		if sample[r] == nil && len(sample) < sampleSize {
			sample[r] = &pb.Resource{CreatedNs: int64(r.created), Attributes: r.attributes}
			stats.Resources = append(stats.Resources, sample[r])
		}
		return sample[r]
	}
	for op := range s.operations {
		t.addWaiter(stats, op.task.id, op.created)
		if r := include(op.resource); r != nil && len(r.Operations) < sampleSize {
			r.Operations = append(r.Operations, &pb.Operation{
				Source: op.source, Task: op.task.id, CreatedNs: int64(op.created), Polls: op.polls, BusyNs: int64(op.busy), Attributes: op.attributes,
			})
		}
	}
	for r := range s.resources {
		if include(r) == nil {
			break
		}
	}
	slices.SortFunc(stats.Resources, func(a, b *pb.Resource) int { return cmp.Compare(a.GetCreatedNs(), b.GetCreatedNs()) })
	for _, r := range stats.Resources {
		slices.SortFunc(r.Operations, func(a, b *pb.Operation) int { return cmp.Compare(a.GetCreatedNs(), b.GetCreatedNs()) })
	}
	next := t.out.room(1 + sampleSize*len(stats.Resources))
	next.SiteStats = append(next.SiteStats, stats)
}
