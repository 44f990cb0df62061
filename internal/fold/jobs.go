package fold

import (
	"cmp"
	"time"

	"github.com/goconsole/goconsole/internal/annotate"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/slab"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const (
	// maxJobs caps the jobs and polled tasks alive at once.
	maxJobs = annotate.MaxRemembered
	// maxNesting caps the jobs that run inside one another on a goroutine.
	maxNesting = 8
	// Ids are apart from goroutines', and small enough for a JSON number.
	// Those that the program did not number are numbered here, from firstUnnumbered.
	firstUnnumbered = 2 * measure.FirstJobID
)

// job is a job or a polled task.
type job struct {
	task
	slot uint32
	// worker runs it now, and lastWorker last did. outer is what worker was running before.
	worker     *task
	lastWorker uint64
	outer      *job
	depth      int
	// lent is its span, as one of its worker's.
	lent *span
	// started is when the run in progress did.
	started time.Duration
	active  bool
	// doubted: there has been a gap, and no word of it since.
	doubted bool
	// rewoken: a polled task was woken during the poll in progress, and spun if by itself.
	rewoken, spun bool
	// The worker's counts when last mirrored.
	workerWakes, workerSelfWakes int64
}

type jobTable struct {
	slots slab.Slab[job]
	free  []uint32
	used  uint32
	// byID leaves out jobs that have started, which are found through their workers.
	byID       map[uint64]*job
	unnumbered uint64
	executors  map[string]*executor

	localCategories []*category
	foreign         category
	// forgotten is the program's own count of what was over its caps.
	overflow, forgotten int64
}

func (t *jobTable) init() { t.byID, t.executors = map[uint64]*job{}, map[string]*executor{} }

// newJob returns nil if there is no room.
func (f *Fold) newJob(id uint64, g *group, state measure.State, since time.Duration) *job {
	t := &f.jobs
	slot := t.used
	if n := len(t.free); n > 0 {
		slot, t.free = t.free[n-1], t.free[:n-1]
	} else if t.used == maxJobs {
		t.overflow++
		return nil
	} else {
		t.used++
	}
	j := t.slots.Grow(slot)
	f.admit(&j.task, id, state, since, g)
	j.slot, j.flags = slot, pinned
	return j
}

// noteOrigin records that e made j.
func (f *Fold) noteOrigin(j *job, e logEntry) {
	spawn := f.stack(e.stack, e.by.id)
	j.lineage, j.parent, j.stack = f.lineage(e.by, spawn, &f.stacks.none), e.by.id, spawn
	if e.by.has(working) {
		j.parent = e.by.extra.job.id
	}
	e.by.flags |= progressed
	f.setFields(j, e)
}

func (f *Fold) setFields(j *job, e logEntry) {
	if len(e.fields) > 0 {
		f.extra(&j.task).fields = validText(string(e.fields))
	}
}

func (f *Fold) retireJob(j *job) {
	if f.jobs.byID[j.id] == j {
		delete(f.jobs.byID, j.id)
	}
	j.site = nil
	f.retire(&j.task)
	f.jobs.free = append(f.jobs.free, j.slot)
	j.worker, j.outer, j.lastWorker, j.active, j.doubted, j.rewoken, j.spun = nil, nil, 0, false, false, false, false
}

func (f *Fold) submit(e logEntry) {
	id := measure.FirstJobID + e.id
	if f.jobs.byID[id] != nil {
		return
	}
	if j := f.newJob(id, f.labelled(e, pb.Kind_KIND_JOB), measure.Scheduled, f.now); j != nil {
		f.jobs.byID[id] = j
		f.noteOrigin(j, e)
		f.spans.lastSubmitted[e.by.id%uint64(len(f.spans.lastSubmitted))] = j
	}
}

func (f *Fold) startJob(e logEntry) {
	for e.by.has(working) && e.by.extra.job.doubted {
		f.loseJob(e.by)
	}
	j := f.jobs.byID[measure.FirstJobID+e.id]
	if j != nil && j.group.kind == pb.Kind_KIND_JOB {
		delete(f.jobs.byID, j.id)
		j.group.work.executor.noteStart(j.id, f.now-j.since)
	} else if j = f.unqueuedJob(e); j == nil {
		return
	}
	f.beginRun(j, e.by, e.verb == annotate.Started)
}

// unqueuedJob makes a job whose start is the first that we have of it.
func (f *Fold) unqueuedJob(e logEntry) *job {
	g, since := f.labelled(e, pb.Kind_KIND_JOB), f.now
	switch executor := g.work.executor; {
	case e.verb == annotate.Entered:
	case e.id == 0 || measure.FirstJobID+e.id <= executor.lostInGap:
		since = f.resumed // it has been queued since before then
	case g.work.dropped > 0 && measure.FirstJobID+e.id <= executor.lastDropped:
		g.work.dropped--
		executor.patience = min(2*executor.patience, maxPatience)
	}
	f.jobs.unnumbered++
	j := f.newJob(firstUnnumbered+f.jobs.unnumbered, g, measure.Scheduled, since)
	if j != nil && e.verb == annotate.Entered {
		f.noteOrigin(j, e)
	}
	return j
}

// beginRun starts a job, or one poll of a polled task.
func (f *Fold) beginRun(j *job, worker *task, wasQueued bool) {
	work, partial, ready := j.group.work, j.since <= f.resumed, j.state == measure.Scheduled
	f.now = max(f.now, j.since)
	waited := f.enter(&j.task, measure.Running)
	if work.started++; wasQueued && ready {
		work.queueTime += waited
		if !partial && waited > 0 {
			work.queueTimes.Record(waited)
			j.group.schedTimes.Record(waited)
		}
		if waited >= minEpisode {
			f.note(&j.task, episode{kind: pb.EpisodeKind_EPISODE_KIND_QUEUE, start: f.now - waited, end: f.now, length: waited, stack: j.stack})
		}
		if d := j.details(); d != nil && !partial {
			d.schedTimes.Record(waited)
		}
	}
	f.beginPoll(&j.task)
	j.started, j.active, j.doubted, work.executor.lastActive = f.now, true, false, f.now
	if worker != nil {
		f.bind(j, worker)
	}
}

// endRun ends a job, or one poll of a polled task, that is no longer bound.
func (f *Fold) endRun(j *job, to measure.State) {
	f.now = max(f.now, j.since)
	if j.state == measure.Running {
		f.leaveProc(&j.task, to)
	} else {
		f.enter(&j.task, to)
	}
	f.endPoll(&j.task)
	work := j.group.work
	if work.finished++; j.started > f.resumed {
		work.runTimes.Record(f.now - j.started)
	}
	j.active, work.executor.lastActive = false, f.now
}

func (f *Fold) endJob(worker *task, outcome annotate.Verb) {
	if !worker.has(working) || worker.extra.job.group.kind != pb.Kind_KIND_JOB {
		return
	}
	j := f.unbind(worker)
	f.endRun(j, measure.Done)
	switch work := j.group.work; outcome {
	case annotate.Failed:
		work.failed++
	case annotate.Cancelled:
		work.cancelled++
	case annotate.Panicked:
		work.panicked++
	default:
	}
	f.retireJob(j)
}

// loseJob is for a job that its worker is no longer in, though its end was not seen.
func (f *Fold) loseJob(worker *task) {
	if j := f.unbind(worker); j.group.kind == pb.Kind_KIND_JOB {
		f.abandon(j)
	}
}

// abandon retires a job at its last known time, or at the gap that it ended in.
func (f *Fold) abandon(j *job) {
	j.site = nil
	f.cut(&j.task, measure.Done)
	j.flags &^= polling
	f.retireJob(j)
}

func (f *Fold) renameJob(e logEntry) {
	if !e.by.has(working) || e.by.extra.job.group.kind != pb.Kind_KIND_JOB {
		return
	}
	j, to := e.by.extra.job, f.labelled(e, pb.Kind_KIND_JOB)
	j.group.work.started--
	to.work.started++
	f.move(&j.task, to)
	e.by.waitsAs = to
}

func (f *Fold) jobProto(j *job) *pb.Task {
	msg := f.taskProto(&j.task)
	msg.Worker, msg.Excused = j.lastWorker, false
	if j.worker != nil {
		msg.Notes, msg.Span = j.worker.extra.notes.proto(), cmp.Or(msg.Span, j.worker.extra.span.proto())
	}
	return msg
}

// findJob returns the live job or polled task with the given id, or nil.
func (f *Fold) findJob(id uint64) *job {
	for _, j := range f.jobs.slots.From(0) {
		if j.id == id && id != 0 {
			return j
		}
	}
	return nil
}
