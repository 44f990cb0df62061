package fold

import (
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// A pool does not say when it rejects or drops a job. One is given up on when
// it has waited for the executor's patience, and ten times as long as jobs that
// did start, and either a later job has started or the executor is idle. Each
// time that proves wrong, the patience doubles.
const (
	minPatience = 2 * time.Second
	maxPatience = 10 * time.Minute
)

type executor struct {
	patience time.Duration
	// lastStarted is the highest id that has started, and longestWait that of late.
	lastStarted uint64
	longestWait time.Duration
	lastActive  time.Duration
	// Jobs up to these ids have been given up on, and forgotten at a gap.
	lastDropped, lostInGap uint64
}

func (t *jobTable) executor(name string) *executor {
	if t.executors[name] == nil {
		t.executors[name] = &executor{patience: minPatience}
	}
	return t.executors[name]
}

func (e *executor) noteStart(id uint64, waited time.Duration) {
	e.lastStarted, e.longestWait = max(e.lastStarted, id), max(e.longestWait, waited)
}

func (e *executor) givesUp(j *job, now time.Duration) bool {
	patience := max(e.patience, 10*e.longestWait)
	return now-j.since >= patience && (j.id < e.lastStarted || now-e.lastActive >= patience)
}

// jobsAfterGap forgets the queues, since anything in them may have run.
func (f *Fold) jobsAfterGap() {
	for _, j := range f.jobs.slots.From(0) {
		switch {
		case j.id == 0:
		case j.group.kind == pb.Kind_KIND_JOB && !j.active:
			e := j.group.work.executor
			e.lostInGap = max(e.lostInGap, j.id)
			f.abandon(j)
		default:
			if j.doubted = true; j.has(polling) {
				site := j.site
				j.site = nil
				f.cut(&j.task, j.state)
				j.site = site
			}
		}
	}
}

// reviewJobs clears out, at the end of a generation, what will never be heard of again.
func (f *Fold) reviewJobs() {
	var unbound []*job
	for _, j := range f.jobs.slots.From(0) {
		if j.id != 0 && j.active {
			j.group.work.executor.lastActive = f.now
		}
	}
	for _, j := range f.jobs.slots.From(0) {
		switch {
		case j.id == 0:
		case j.group.kind == pb.Kind_KIND_POLLED && j.doubted:
			// The announcement after the gap left it out.
			f.release(j)
			f.abandon(j)
		case j.group.kind == pb.Kind_KIND_POLLED && j.active && j.worker == nil:
			unbound = append(unbound, j)
		case j.group.kind == pb.Kind_KIND_JOB && !j.active && j.group.work.executor.givesUp(j, f.now):
			work := j.group.work
			work.dropped++
			work.executor.lastDropped = max(work.executor.lastDropped, j.id)
			f.enter(&j.task, measure.Done)
			f.retireJob(j)
		}
	}
	f.bindFoundPoll(unbound)
	// The longest wait fades, so that one slow spell does not count for ever.
	for _, e := range f.jobs.executors {
		e.longestWait -= min(e.longestWait, (f.now-f.began)/10)
	}
}

// workStats are the further figures of a group of jobs or polled tasks.
type workStats struct {
	executor                             *executor
	started, finished                    int64
	failed, cancelled, panicked, dropped int64
	queueTime                            time.Duration
	queueTimes, runTimes                 measure.Histogram

	// As of the last seal.
	queued, active int64
	oldest         uint64
	oldestSince    time.Duration
}

func (w *workStats) reset() {
	if w != nil {
		w.queued, w.active, w.oldest, w.oldestSince = 0, 0, 0, 0
	}
}

func (w *workStats) count(j *job) {
	switch {
	case j.active:
		w.active++
	case j.state == measure.Scheduled:
		if w.queued++; w.oldest == 0 || j.since < w.oldestSince {
			w.oldest, w.oldestSince = j.id, j.since
		}
	}
}

func (w *workStats) proto() *pb.WorkStats {
	if w == nil {
		return nil
	}
	return &pb.WorkStats{
		Queued: w.queued, Active: w.active, Started: w.started, Finished: w.finished,
		Failed: w.failed, Cancelled: w.cancelled, Panicked: w.panicked, Dropped: w.dropped,
		QueueNs: int64(w.queueTime), QueueTimes: w.queueTimes.Proto(), RunTimes: w.runTimes.Proto(),
		OldestQueued: w.oldest, OldestQueuedSinceNs: int64(w.oldestSince),
	}
}
