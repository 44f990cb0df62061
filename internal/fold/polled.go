package fold

import (
	"github.com/goconsole/goconsole/internal/annotate"
	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func (f *Fold) logPolled(e logEntry) {
	j := f.jobs.byID[measure.FirstJobID+e.id]
	known := j != nil
	if !known {
		if j = f.meetPolled(e); j == nil {
			return
		}
	} else if j.group.kind != pb.Kind_KIND_POLLED {
		return
	}
	f.now = max(f.now, j.since)
	switch e.verb {
	case annotate.Spawned:
		f.noteOrigin(j, e)
	case annotate.Woken:
		f.wakePolled(j, e)
	case annotate.Polling:
		if !j.doubted && j.active {
			return // two workers are polling it at once
		}
		f.resetPolled(j, j.state)
		f.beginRun(j, e.by, true)
	case annotate.Pending:
		f.endPolledRun(j)
	case annotate.Finished:
		f.endPolledRun(j)
		f.enter(&j.task, measure.Done)
		f.retireJob(j)
		return
	default:
		// Any event of its own is later news than an announcement.
		if f.setFields(j, e); !known || j.doubted {
			f.findPolled(j, e.verb)
		}
	}
	j.doubted = false
	j.traceTimeline()
}

// meetPolled makes a task of which this is the first word.
func (f *Fold) meetPolled(e logEntry) *job {
	state, since := measure.Idle, f.now
	switch e.verb {
	case annotate.Finished:
		return nil
	case annotate.Spawned:
		state = measure.Scheduled
	case annotate.FoundIdle, annotate.FoundWoken, annotate.FoundPolling:
		since = f.began
	default:
	}
	j := f.newJob(measure.FirstJobID+e.id, f.labelled(e, pb.Kind_KIND_POLLED), state, since)
	if j != nil {
		f.jobs.byID[j.id] = j
	}
	return j
}

func (f *Fold) findPolled(j *job, verb annotate.Verb) {
	switch {
	case verb == annotate.FoundWoken:
		f.resetPolled(j, measure.Scheduled)
		f.cut(&j.task, measure.Scheduled)
	case verb == annotate.FoundIdle && j.state != measure.Idle:
		f.resetPolled(j, measure.Idle)
		f.cut(&j.task, measure.Idle)
	case verb == annotate.FoundPolling && !j.active:
		f.cut(&j.task, measure.Running)
		f.beginPoll(&j.task)
		j.flags |= pollPartial
		j.active, j.started = true, f.resumed
	}
}

// resetPolled forgets a poll that ended in a gap.
func (f *Fold) resetPolled(j *job, to measure.State) {
	if !j.active {
		return
	}
	f.release(j)
	if to == measure.Running {
		to = measure.Idle
	}
	f.cut(&j.task, to)
	j.flags &^= polling | pollPartial
	j.active = false
}

// release unbinds j, and whatever was running inside it.
func (f *Fold) release(j *job) {
	for j.worker != nil {
		f.loseJob(j.worker)
	}
}

func (f *Fold) wakePolled(j *job, e logEntry) {
	by := waker{pb.WakeSource_WAKE_SOURCE_TASK, e.by, f.stack(e.stack, e.by.id)}
	if e.by.has(working) {
		by.task = &e.by.extra.job.task
	}
	switch {
	case j.active:
		j.SelfWakes++
		j.rewoken = true
		if j.worker == e.by {
			j.spun, j.stack = j.wakeSource == uint8(pb.WakeSource_WAKE_SOURCE_SELF), by.stack
			by = waker{source: pb.WakeSource_WAKE_SOURCE_SELF, stack: by.stack}
		}
	case j.state == measure.Idle:
		f.enter(&j.task, measure.Scheduled)
	}
	j.version = f.version
	f.countWake(&j.task, by)
}

func (f *Fold) endPolledRun(j *job) {
	if !j.active {
		return
	}
	f.release(j)
	if j.spun && !j.has(progressed) {
		j.group.addSpin(f.now-j.started, j.stack)
	}
	to := measure.Idle
	if j.rewoken {
		to = measure.Scheduled
	}
	j.rewoken, j.spun = false, false
	f.endRun(j, to)
}

// bindFoundPoll finds the worker of a poll that began before tracing did. The
// stacks say which goroutines are in a poll but not whose, so there must be one of each.
func (f *Fold) bindFoundPoll(unbound []*job) {
	if len(unbound) != 1 {
		return
	}
	var worker *task
	for _, t := range f.tasks.From(1) {
		if t.id != 0 && t.stack.wrapping.Polled && !t.has(working) && (t.has(pollPartial) || t.since <= f.resumed) {
			if worker != nil {
				return
			}
			worker = t
		}
	}
	if worker != nil {
		f.bind(unbound[0], worker)
		unbound[0].stack, unbound[0].version = worker.stack, f.version
	}
}
