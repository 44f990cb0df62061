// Package totokio translates our updates into what the stock tokio-console reads.
//
// Times are on the observed clock, since that client would count a gap as idle time.
package totokio

import (
	"time"

	"github.com/goconsole/goconsole/internal/hdr"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// maxMessage leaves room under the client's limit of 4 MiB. It redraws for each message, so they should be few.
const maxMessage = 2 << 20

var metadataID = &tokiopb.Id{Id: 1}

// Translator serves one client.
type Translator struct {
	store *store.Store
	send  func(*tokiopb.Update) error
	// shown has the group that each live task was announced with.
	shown map[uint64]uint32
	sites map[uint32]bool

	next *tokiopb.Update
	size int
	err  error
}

// New returns a translator that awaits a snapshot.
func New(send func(*tokiopb.Update) error) *Translator {
	t := &Translator{store: store.New(), send: send, shown: map[uint64]uint32{}, sites: map[uint32]bool{}, next: newUpdate()}
	t.next.Metadata = &tokiopb.MetadataUpdate{Metadata: []*tokiopb.NewMetadata{{Id: metadataID, Metadata: &tokiopb.Metadata{Name: "goroutine", Target: "go"}}}}
	return t
}

func newUpdate() *tokiopb.Update {
	return &tokiopb.Update{
		Tasks:     &tokiopb.TaskUpdate{Stats: map[uint64]*tokiopb.TaskStats{}},
		Resources: &tokiopb.ResourceUpdate{Stats: map[uint64]*tokiopb.ResourceStats{}},
	}
}

// Apply takes in one chunk, and sends on what has come once it is whole or large.
func (t *Translator) Apply(u *pb.Update) error {
	s := t.store
	// That client has no delete: a task goes only if its last stats say that it was dropped.
	for _, id := range u.GetExited() {
		t.drop(s.Task(id))
	}
	if u.GetTarget() != nil {
		for task := range s.Tasks() {
			t.drop(task)
		}
	}
	if err := s.Apply(u); err != nil || s.Now == 0 {
		return err
	}
	for _, msg := range u.GetTasks() {
		if task := s.Task(msg.GetId()); task != nil && s.Group(task.Group).IsApp() {
			t.addTask(task)
		} else {
			t.drop(task)
		}
	}
	for _, stats := range u.GetSiteStats() {
		if site := s.Site(stats.GetSite()); s.Group(site.Group).IsApp() {
			t.addSite(site)
		}
	}
	if s.Whole() {
		t.flush()
	}
	return t.err
}

func (t *Translator) flush() {
	if t.next.Now = t.at(t.store.Now); t.err == nil {
		t.err = t.send(t.next)
	}
	t.next, t.size = newUpdate(), 0
}

// room is called before an entity is added, since it and its stats must be in one message.
func (t *Translator) room(text int) {
	const entitySize = 256
	if t.size+entitySize+text > maxMessage {
		t.flush()
	}
	t.size += entitySize + text
}

func (t *Translator) at(d time.Duration) *timestamppb.Timestamp {
	return timestamppb.New(time.Unix(0, t.store.Target.GetStartUnixNs()).Add(d))
}

func (t *Translator) drop(task *store.Task) {
	if task == nil || t.shown[task.ID] == 0 {
		return
	}
	t.room(0)
	t.next.Tasks.Stats[task.ID] = t.stats(task, measure.Done, max(t.store.Now, task.Since))
	delete(t.shown, task.ID)
}

func (t *Translator) addTask(task *store.Task) {
	g, fields := t.store.Group(task.Group), t.store.Extras(task).Fields
	location := locationOf(g.Location)
	t.room(len(g.GetName()) + len(fields) + len(location.GetFile()))
	if t.shown[task.ID] != task.Group {
		kind := g.KindName()
		if g.GetBlocking() {
			kind = "blocking" // which turns that client's warnings off
		}
		t.next.Tasks.Announced = append(t.next.Tasks.Announced, &tokiopb.Task{
			Id: &tokiopb.Id{Id: task.ID}, Metadata: metadataID, Location: location,
			Fields: []*tokiopb.Field{number("task.id", task.ID), text("task.name", g.GetName()), text("kind", kind), text("fields", fields)},
		})
	}
	t.next.Tasks.Stats[task.ID] = t.stats(task, task.State, task.Since)
	if t.shown[task.ID] = task.Group; task.State == measure.Done {
		delete(t.shown, task.ID)
	}
}

// stats describes a task that has been in the given state since then. The
// client works the state out from the order of three times, and adds the stretch in progress.
func (t *Translator) stats(task *store.Task, state measure.State, since time.Duration) *tokiopb.TaskStats {
	c := task.Counters(since)
	stats := &tokiopb.TaskStats{
		Created: t.at(since - c.Total()), Wakes: uint64(c.Wakes), SelfWakes: uint64(c.SelfWakes), Scheduled: durationpb.New(c.Time[measure.Scheduled]),
		Polls: &tokiopb.PollStats{Polls: uint64(c.Polls), Busy: durationpb.New(c.Time[measure.Running])},
		// With no waker, the client would take every parked goroutine for lost.
		WakerClones: 1,
	}
	if site := t.store.Site(task.Site); site.Wait == pb.Wait_WAIT_NIL_CHAN {
		stats.WakerClones = 0
	}
	switch state {
	case measure.Running:
		stats.Polls.LastStarted = t.at(since)
	case measure.Scheduled:
		stats.LastWake = t.at(since)
	case measure.Done:
		stats.Dropped = t.at(since)
	case measure.Idle, measure.Syscall:
	}
	return stats
}

func (t *Translator) addSite(site *store.Site) {
	group, location := t.store.Group(site.Group).GetName(), locationOf(site.Location)
	t.room(len(group) + len(location.GetFile()))
	resources := t.next.Resources
	if !t.sites[site.ID] {
		kind := &tokiopb.ResourceKind{Kind: &tokiopb.ResourceKind_Other{Other: "Sync"}}
		if site.Wait == pb.Wait_WAIT_SLEEP {
			kind.Kind = &tokiopb.ResourceKind_Known{}
		} else if symbol.IsNetwork(site.Wait) || symbol.IsCall(site.Wait) {
			kind.Kind = &tokiopb.ResourceKind_Other{Other: "IO"}
		}
		resources.Announced = append(resources.Announced, &tokiopb.Resource{
			Id: &tokiopb.Id{Id: uint64(site.ID)}, Metadata: metadataID, Type: site.Name(), Kind: kind, Location: location,
		})
		t.sites[site.ID] = true
	}
	resources.Stats[uint64(site.ID)] = &tokiopb.ResourceStats{Created: t.at(0), Attributes: []*tokiopb.Attribute{
		{Field: number("waiters", uint64(site.Stats.GetWaiters()))}, {Field: number("waits", uint64(site.Stats.GetWaits()))}, {Field: text("group", group)},
	}}
}

// locationOf is nil for no place, since the client panics on an empty one.
func locationOf(f *symbol.Frame) *tokiopb.Location {
	if f.Place() == "" {
		return nil
	}
	return &tokiopb.Location{File: &f.File, Line: &f.Line}
}

func text(name, value string) *tokiopb.Field {
	return &tokiopb.Field{Name: &tokiopb.Field_TextName{TextName: name}, Value: &tokiopb.Field_Text{Text: value}}
}

func number(name string, value uint64) *tokiopb.Field {
	return &tokiopb.Field{Name: &tokiopb.Field_TextName{TextName: name}, Value: &tokiopb.Field_Unsigned{Unsigned: value}}
}

// Details translates the histograms of a task.
func Details(d *pb.TaskDetails) *tokiopb.TaskDetails {
	durations := func(h *pb.Histogram) *tokiopb.Durations {
		return &tokiopb.Durations{Histogram: hdr.Encode(measure.HistogramOf(h)), MaxValue: uint64(hdr.Highest)}
	}
	return &tokiopb.TaskDetails{Id: &tokiopb.Id{Id: d.GetTaskId()}, PollTimes: durations(d.GetPollTimes()), ScheduledTimes: durations(d.GetSchedTimes())}
}
