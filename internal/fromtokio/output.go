package fromtokio

import (
	"cmp"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/hdr"
	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
	"google.golang.org/protobuf/proto"
)

const (
	// itemsPerChunk keeps a chunk under a megabyte, with every text at its longest.
	itemsPerChunk = 1500
	maxEpisodes   = 1024
)

// output is the update being made.
type output struct {
	next     pb.Update
	items    int
	episodes []*pb.Episode
	sequence uint64
	started  bool
	// places numbers them. Each is one string, one frame and one stack, of the same id.
	places map[place]uint32

	flush func()
}

func (o *output) place(at place) uint32 {
	if at.file == "" || o.places[at] != 0 {
		return o.places[at]
	}
	id := uint32(len(o.places) + 1)
	o.places[at] = id
	o.next.Strings = append(o.next.Strings, at.file)
	o.next.Frames = append(o.next.Frames, &pb.Frame{File: id, Line: at.line})
	o.next.Stacks = append(o.next.Stacks, &pb.Stack{Frames: []uint32{id}})
	return id
}

// room returns a chunk that has room for some more items.
func (o *output) room(items int) *pb.Update {
	if o.items += items; o.items > itemsPerChunk {
		o.flush()
		o.items = items
	}
	return &o.next
}

func (t *Translator) emit(send func(*pb.Update) error) (err error) {
	o := &t.out
	finish := func(more bool) {
		chunk := &pb.Update{
			More: more, ElapsedNs: int64(t.now), ObservedNs: int64(t.now), ResumedNs: int64(never), Notice: t.notice(),
			Strings: o.next.Strings, Frames: o.next.Frames, Stacks: o.next.Stacks, Groups: o.next.Groups, Sites: o.next.Sites,
			Tasks: o.next.Tasks, GroupStats: o.next.GroupStats, SiteStats: o.next.SiteStats, Episodes: o.next.Episodes,
			Runtime: o.next.Runtime, Overflow: o.next.Overflow,
		}
		if !o.started {
			chunk.Target, o.started = t.target, true
		}
		if o.next.Reset(); err == nil {
			// The sink may take its time, or a lock of its own.
			t.mu.Unlock()
			defer t.mu.Lock()
			err = send(chunk)
		}
	}
	o.flush, o.items = func() { finish(true) }, len(o.next.Strings)+len(o.next.Groups)+len(o.next.Sites)

	for _, task := range t.tasks.changed {
		if task.changed = false; task.counted {
			next := o.room(1)
			next.Tasks = append(next.Tasks, t.taskProto(task))
		}
		if task.state == measure.Done {
			delete(t.tasks.bySpan, task.spanID)
			t.tasks.ended[task.spanID], task.counted = true, false
		}
	}
	for _, g := range t.groups.all {
		if g.changed {
			t.addGroupStats(g)
		}
		g.changed = false
	}
	for _, s := range t.waits.sites {
		if s.changed {
			t.addSiteStats(s)
		}
		s.changed = false
	}
	slices.SortFunc(o.episodes, func(a, b *pb.Episode) int { return cmp.Compare(b.GetLengthNs(), a.GetLengthNs()) })
	for _, e := range o.episodes {
		o.sequence++
		e.Sequence = o.sequence
	}
	last := o.room(len(o.episodes) / 4)
	last.Episodes, last.Runtime, last.Overflow = o.episodes, &pb.Runtime{}, proto.CloneOf(&t.overflow)
	finish(false)

	for _, id := range t.waits.dropped {
		delete(t.waits.resources, id)
	}
	o.episodes, t.tasks.changed, t.waits.dropped = nil, nil, nil
	t.tasks.ended, t.tasks.lastEnded = map[uint64]bool{}, t.tasks.ended
	t.waits.ended, t.waits.lastEnded = map[uint64]bool{}, t.waits.ended
	return err
}

func (t *Translator) notice() string {
	if t.incomplete {
		return "some tasks were never announced: console-subscriber skips a snapshot over 4 MiB, so older tasks show only when they change"
	}
	return ""
}

// Details translates the histograms of a task. One that cannot be read is left out.
func Details(task uint64, created time.Duration, msg *tokiopb.TaskDetails) *pb.TaskDetails {
	polls := msg.GetPollTimes()
	if polls == nil {
		polls = &tokiopb.Durations{Histogram: msg.GetBarePollTimes()}
	}
	return &pb.TaskDetails{TaskId: task, FromNs: int64(created), PollTimes: histogramOf(polls), SchedTimes: histogramOf(msg.GetScheduledTimes())}
}

func histogramOf(d *tokiopb.Durations) *pb.Histogram {
	h, err := hdr.Decode(d.GetHistogram())
	if err != nil {
		return nil
	}
	// Outliers are in it as its maximum. The highest is the one whose length is known.
	if _, end := h.Range(); d.GetOutliers() > 0 && d.HighestOutlier != nil && end > 0 {
		h[end-1]--
		h.Record(time.Duration(amount(d.GetHighestOutlier())))
	}
	return h.Proto()
}
