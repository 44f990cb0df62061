package fold

import (
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

type flags uint16

const (
	// polling: a poll is unfinished, though the task may be off its processor.
	polling flags = 1 << iota
	// pollPartial: that poll began unobserved.
	pollPartial
	// progressed: that poll woke or started a task, or made a system call.
	progressed
	// assisting: the task is helping the garbage collector.
	assisting
	// provisional: its group is a guess made without a stack of its own.
	provisional
	// pinned: its group no longer follows its stack.
	pinned
	// wandered: it has left some of its past in another group.
	wandered
	// working: it is a goroutine that is running a job or a polled task.
	working
	// eventful: it has had an episode.
	eventful
	// inspected: it has details.
	inspected
	// sealed: it was alive at the end of a generation, so viewers may know it.
	sealed
)

// task is kept small, since a host can have a million. An id of 0 marks a free slot.
type task struct {
	id    uint64
	since time.Duration
	// poll is the busy time of the unfinished poll. It and Counters are as of since.
	poll  time.Duration
	group *group
	// waitsAs is the group that its waits are put down to: its job's, or else its own.
	waitsAs *group
	stack   *stack
	site    *site
	extra   *extra

	// settled is the id of the group of the stacks that call for no change of group.
	settled    uint32
	version    uint32
	flags      flags
	proc       uint16
	state      measure.State
	wakeSource uint8 // a pb.WakeSource

	measure.Counters
	waker   uint64
	parent  uint64
	lineage *lineage // nil if its start was not seen
}

// extra holds what only a few tasks need.
type extra struct {
	// pollStart is when the unfinished poll began, once it has been interrupted.
	pollStart time.Duration
	samples   samples
	details   *details

	fields string
	notes  *notes
	// span is a job's, or the innermost of a goroutine. spanMark is how long the
	// unfinished poll was when that last changed, and spanSince is when.
	span                *span
	spanMark, spanSince time.Duration
	// job is what a working goroutine is running. excused is how long its
	// unfinished poll was when the last one ended.
	job     *job
	excused time.Duration
}

func (f *Fold) extra(t *task) *extra {
	if t.extra == nil {
		t.extra = f.extras.get()
	}
	return t.extra
}

// pool reuses values, since workers and jobs come and go as often as events do.
type pool[T any] []*T

// maxPooled keeps a burst from holding its memory for good.
const maxPooled = 1024

func (p *pool[T]) get() *T {
	n := len(*p)
	if n == 0 {
		return new(T)
	}
	v := (*p)[n-1]
	*p = (*p)[:n-1]
	return v
}

func (p *pool[T]) put(v *T) {
	if v != nil && len(*p) < maxPooled {
		var blank T
		*v = blank
		*p = append(*p, v)
	}
}

func (t *task) details() *details {
	if t.extra == nil {
		return nil
	}
	return t.extra.details
}

func (t *task) has(f flags) bool { return t.flags&f != 0 }

// countersAt includes the stretch in progress.
func (t *task) countersAt(now time.Duration) measure.Counters {
	c := t.Counters
	c.Extend(t.state, now-t.since, t.poll)
	return c
}

// pollAt is the length so far of the unfinished poll.
func (t *task) pollAt(now time.Duration) time.Duration {
	if t.state == measure.Running {
		return t.poll + now - t.since
	}
	return t.poll
}

func (f *Fold) taskProto(t *task) *pb.Task {
	msg := &pb.Task{
		Id: t.id, Group: t.group.id, State: t.state.Proto(), SinceNs: int64(t.since),
		Counters: t.Proto(), StartSeen: t.lineage != nil, Parent: t.parent,
		WakeSource: pb.WakeSource(t.wakeSource), Waker: t.waker,
	}
	if t.site != nil {
		msg.Site, msg.Stack = t.site.id, f.stacks.publish(t.stack)
	} else {
		msg.Stack = f.stacks.publishSample(t.stack)
	}
	if t.has(polling) {
		msg.PollNs, msg.PollPartial = new(int64(t.poll)), t.has(pollPartial)
		if t.extra != nil {
			msg.HotStack = f.stacks.publish(t.extra.samples.hottest())
		}
	}
	if x := t.extra; x != nil {
		msg.Fields, msg.Notes, msg.ExcusedNs = x.fields, x.notes.proto(), int64(x.excused)
		msg.Span = x.span.proto()
		if x.job != nil {
			msg.Job = x.job.id
		}
	}
	msg.Excused = t.has(working) || t.stack.wrapping.Blocking
	if t.lineage != nil {
		msg.ParentGroup, msg.SpawnStack = t.lineage.parent.number(), f.stacks.publish(t.lineage.spawn)
	}
	return msg
}

// samples finds the line that a long poll is most often preempted at. It keeps
// a few candidates, and a newcomer takes over from the weakest.
type samples [6]struct {
	stack *stack
	count uint32
}

func (s *samples) add(seen *stack) {
	weakest := &s[0]
	for i := range s {
		entry := &s[i]
		if entry.stack != nil && entry.stack.location == seen.location {
			entry.count++
			return
		}
		if entry.count < weakest.count {
			weakest = entry
		}
	}
	weakest.stack = seen
	weakest.count++
}

func (s *samples) hottest() *stack {
	best := s[0]
	for _, entry := range s[1:] {
		if entry.count > best.count {
			best = entry
		}
	}
	return best.stack
}
