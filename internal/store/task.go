package store

import (
	"cmp"
	"iter"
	"time"
	"unique"

	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/slab"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const (
	maxTasks    = 1<<22 + 1<<18
	maxFinished = 1024
)

// Task is one task. It holds no pointers, so a million cost the collector nothing.
type Task struct {
	ID, Parent, Waker uint64
	// Since is when it entered its state.
	Since time.Duration
	// poll and counters are as of Since.
	poll     time.Duration
	counters measure.Counters
	// excused is the part of poll that it ran jobs for.
	excused time.Duration

	Group, ParentGroup, Site    uint32
	Stack, HotStack, SpawnStack uint32
	// Wakers is for tokio.
	Wakers     uint32
	State      measure.State
	wakeSource uint8
	// Polling: it has an unfinished poll. PollPartial: that began unobserved.
	Polling, PollPartial bool
	// Excused: it is in a job, which is judged in its place.
	Excused bool
	// StartSeen: its counters cover its whole life.
	StartSeen bool
}

// Counters returns t's totals, with the stretch in progress.
func (t *Task) Counters(now time.Duration) measure.Counters {
	c := t.counters
	c.Extend(t.State, t.InState(now), t.poll)
	return c
}

// InState returns how long t has been seen in its state.
func (t *Task) InState(now time.Duration) time.Duration { return max(now-t.Since, 0) }

// Poll returns the length so far of t's unfinished poll.
func (t *Task) Poll(now time.Duration) time.Duration {
	if t.State == measure.Running {
		return t.poll + t.InState(now)
	}
	return t.poll
}

// OwnPoll returns the part of t's unfinished poll that t answers for.
func (t *Task) OwnPoll(now time.Duration) time.Duration {
	if t.Excused {
		return 0
	}
	return t.Poll(now) - t.excused
}

// Wakes is Counters().Wakes, at less cost.
func (t *Task) Wakes() int64 { return t.counters.Wakes }

// WakeSource returns what last woke t.
func (t *Task) WakeSource() pb.WakeSource { return pb.WakeSource(t.wakeSource) }

type taskTable struct {
	tasks slab.Slab[Task]
	slots map[uint64]uint32
	free  []uint32
	// finished lists ended tasks, oldest first.
	finished []uint64
	changed  []uint32
	// polling holds the tasks whose unfinished poll is long, or growing.
	polling map[uint32]struct{}
	extras  map[uint64]Extras
	// marks holds the tasks that have changed lately.
	marks map[uint64]marks
}

func (t *taskTable) reset() {
	*t = taskTable{slots: map[uint64]uint32{}, polling: map[uint32]struct{}{}, extras: map[uint64]Extras{}, marks: map[uint64]marks{}}
}

// Task returns the task with the given id, or nil. It is valid until the next Apply.
func (s *Store) Task(id uint64) *Task {
	if slot, ok := s.slots[id]; ok {
		return s.tasks.At(slot)
	}
	return nil
}

// Tasks yields every live task, and the latest that ended.
func (s *Store) Tasks() iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		for _, t := range s.tasks.From(0) {
			if t.ID != 0 && !yield(t) {
				return
			}
		}
	}
}

// Changed yields the tasks that were in the last update.
func (s *Store) Changed() iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		for _, slot := range s.changed {
			if t := s.tasks.At(slot); t.ID != 0 && !yield(t) {
				return
			}
		}
	}
}

// Polling yields the tasks that are running, or are part-way through a long poll.
func (s *Store) Polling() iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		for slot := range s.polling {
			if !yield(s.tasks.At(slot)) {
				return
			}
		}
	}
}

func (s *Store) put(msg *pb.Task) error {
	state, ok := measure.StateOf(msg.GetState())
	if !ok || msg.GetId() == 0 {
		return nil
	}
	slot, known := s.slots[msg.GetId()]
	if !known {
		if slot = uint32(len(s.slots)); len(s.free) > 0 {
			slot, s.free = s.free[len(s.free)-1], s.free[:len(s.free)-1]
		} else if slot >= maxTasks {
			return ErrLimit
		}
		s.slots[msg.GetId()] = slot
	}
	t := s.tasks.Grow(slot)
	was := *t
	*t = Task{
		ID: msg.GetId(), Parent: msg.GetParent(), Waker: msg.GetWaker(), Since: time.Duration(msg.GetSinceNs()),
		poll: time.Duration(msg.GetPollNs()), counters: measure.CountersOf(msg.GetCounters()),
		Group: msg.GetGroup(), ParentGroup: msg.GetParentGroup(), Site: msg.GetSite(),
		Stack: msg.GetStack(), HotStack: msg.GetHotStack(), SpawnStack: msg.GetSpawnStack(),
		State: state, wakeSource: uint8(msg.GetWakeSource()),
		Polling: msg.PollNs != nil, PollPartial: msg.GetPollPartial(), StartSeen: msg.GetStartSeen(),
		Wakers: uint32(msg.GetWakers()), Excused: msg.GetExcused(), excused: time.Duration(msg.GetExcusedNs()),
	}
	if msg.GetWorker() != 0 || msg.GetJob() != 0 || msg.GetFields() != "" || len(msg.GetNotes()) > 0 || msg.GetSpan() != nil {
		s.extras[t.ID] = Extras{msg.GetWorker(), msg.GetJob(), unique.Make(msg.GetFields()).Value(), msg.GetNotes(), msg.GetSpan()}
	} else if known {
		delete(s.extras, t.ID)
	}
	s.moveMarks(t, &was)
	s.changed = append(s.changed, slot)
	if t.Polling && state != measure.Done && (state == measure.Running || t.poll >= measure.LongPoll) {
		s.polling[slot] = struct{}{}
	} else if was.Polling {
		delete(s.polling, slot)
	}
	if state == measure.Done {
		s.retain(t.ID)
	}
	return nil
}

func (s *Store) retain(id uint64) {
	if s.finished = append(s.finished, id); len(s.finished) <= maxFinished {
		return
	}
	if oldest := s.Task(s.finished[0]); oldest != nil && oldest.State == measure.Done {
		s.remove(oldest.ID)
	}
	s.finished = s.finished[1:]
}

func (s *Store) remove(id uint64) {
	if slot, ok := s.slots[id]; ok {
		*s.tasks.At(slot) = Task{}
		delete(s.slots, id)
		delete(s.marks, id)
		delete(s.extras, id)
		delete(s.polling, slot)
		s.free = append(s.free, slot)
	}
}

// Location returns the line that t is at, or else that of its group.
func (s *Store) Location(t *Task) *symbol.Frame {
	if site := s.Site(t.Site); site.Location != nil {
		return site.Location
	}
	return cmp.Or(s.Stack(cmp.Or(t.HotStack, t.Stack)).Location(), s.Group(t.Group).Location)
}

// WaitsOn says what t is waiting on, or "" if it is not or that is unknown.
func (s *Store) WaitsOn(t *Task) string {
	kind := s.Group(t.Group).GetKind()
	if t.State == measure.Scheduled && (kind == pb.Kind_KIND_POLLED || kind == pb.Kind_KIND_JOB && s.Goroutine(t) == 0) {
		return "a worker"
	}
	if t.Site == 0 {
		return ""
	}
	return s.Site(t.Site).Name()
}

// Extras is what only some tasks have.
type Extras struct {
	Worker, Job uint64
	Fields      string
	Notes       []*pb.Note
	Span        *pb.Span
}

// Extras returns those of t.
func (s *Store) Extras(t *Task) Extras { return s.extras[t.ID] }

// Goroutine returns the id of the goroutine that runs t, or last did, or 0.
func (s *Store) Goroutine(t *Task) uint64 {
	if s.Group(t.Group).GetKind() == pb.Kind_KIND_GOROUTINE {
		return t.ID
	}
	return s.Extras(t).Worker
}
