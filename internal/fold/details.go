package fold

import (
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// details are gathered only for the tasks that someone is looking at.
type details struct {
	watchers              int
	from                  time.Duration
	timeline              timeline
	wakers, woken         wakers
	pollTimes, schedTimes measure.Histogram
}

// Inspection gathers the details of one task until it is closed.
type Inspection struct {
	fold    *Fold
	id      uint64
	task    *task
	details *details
}

// Inspect starts on the live task with the given id, or returns nil if there is none.
func (f *Fold) Inspect(id uint64) *Inspection {
	t := f.task(f.decoder.Find(id))
	if j := f.findJob(id); j != nil {
		t = &j.task
	}
	if t.id == 0 {
		return nil
	}
	extra := f.extra(t)
	if extra.details == nil {
		extra.details = &details{from: f.now, timeline: timeline{at: f.now, state: t.state}}
		t.flags |= inspected
	}
	extra.details.watchers++
	f.inspections++
	return &Inspection{f, id, t, extra.details}
}

// Live reports whether the task has yet to end.
func (in *Inspection) Live() bool { return in.task.details() == in.details }

// Details returns what has been gathered.
func (in *Inspection) Details() *pb.TaskDetails {
	d := in.details
	if in.Live() {
		in.task.traceTimeline()
		d.timeline.advance(in.fold.now)
	}
	start, shares := d.timeline.encode(d.from)
	return &pb.TaskDetails{
		Timeline: shares, TimelineStartNs: int64(start), TimelineStepNs: int64(timelineStep),
		TaskId: in.id, FromNs: int64(d.from), PollTimes: d.pollTimes.Proto(), SchedTimes: d.schedTimes.Proto(),
		Wakers: in.fold.wakersProto(d.wakers), Woken: in.fold.wakersProto(d.woken),
	}
}

// Close stops the gathering, unless another inspection shares it.
func (in *Inspection) Close() {
	in.fold.inspections--
	if in.details.watchers--; in.details.watchers == 0 && in.Live() {
		in.task.extra.details = nil
		in.task.flags &^= inspected
	}
}
