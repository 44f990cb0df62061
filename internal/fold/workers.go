package fold

import (
	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func (f *Fold) bind(j *job, worker *task) {
	x := f.extra(worker)
	if j.depth = 0; x.job != nil {
		j.depth = x.job.depth + 1
	}
	j.worker, j.lastWorker, j.outer, x.job = worker, worker.id, x.job, j
	j.workerWakes, j.workerSelfWakes = worker.Wakes, worker.SelfWakes
	worker.flags |= working
	worker.waitsAs, worker.version = j.group, f.version
	if j.extra != nil && j.extra.span != nil {
		j.lent = f.pushSpan(worker, j.extra.span.id, j.extra.span.name[:j.extra.span.length])
	}
	if j.depth == maxNesting {
		// Only a trace with its ends missing gets here, or a runaway recursion.
		f.jobs.overflow++
		for worker.has(working) {
			f.loseJob(worker)
		}
	}
}

// unbind takes the innermost job off a working goroutine.
func (f *Fold) unbind(worker *task) *job {
	x := worker.extra
	j := x.job
	if j.lent != nil {
		f.removeSpan(worker, j.lent)
		j.lent = nil
	}
	x.job, x.excused, worker.version = j.outer, worker.pollAt(f.now), f.version
	if x.job == nil {
		worker.flags &^= working
		worker.waitsAs, x.pollStart, x.samples = worker.group, 0, samples{}
	} else {
		worker.waitsAs = x.job.group
	}
	j.worker, j.outer, j.site = nil, nil, nil
	return j
}

// mirror gives the jobs on a worker what has just happened to it.
func (f *Fold) mirror(worker *task) {
	for worker.has(working) && worker.extra.job.doubted && worker.stack.key != "" && worker.since > f.resumed &&
		worker.state != measure.Running && worker.stack.wrapping.Depth == 0 && !worker.stack.interrupted() {
		f.loseJob(worker)
	}
	for j := worker.extra.job; j != nil; j = j.outer {
		if j.site != worker.site || worker.state != measure.Running && j.stack != worker.stack {
			j.stack, j.site, j.version = worker.stack, worker.site, f.version
		}
		if j.group.kind == pb.Kind_KIND_JOB {
			f.mirrorState(j, worker)
			j.traceTimeline()
		} else if worker.since == f.now && (worker.state == measure.Idle || worker.state == measure.Scheduled && worker.has(polling)) {
			f.sampleHotLine(&j.task, worker.stack, j.started)
		}
	}
}

func (f *Fold) mirrorState(j *job, worker *task) {
	now := f.now
	if f.now = max(worker.since, j.since); j.state != worker.state {
		if j.state == measure.Running {
			f.leaveProc(&j.task, worker.state)
			if worker.has(polling) && worker.state != measure.Syscall {
				f.interrupt(&j.task, worker.stack)
			}
		} else if partial, waited := j.since <= f.resumed, f.now-j.since; j.state == measure.Scheduled && !partial {
			j.group.schedTimes.Record(waited)
			if d := j.details(); d != nil {
				d.schedTimes.Record(waited)
			}
		}
		f.enter(&j.task, worker.state)
	}
	if !worker.has(polling) && j.has(polling) {
		f.endPoll(&j.task)
	} else if worker.state == measure.Running {
		f.beginPoll(&j.task)
	}
	if worker.Wakes != j.workerWakes {
		j.Wakes += worker.Wakes - j.workerWakes
		j.SelfWakes += worker.SelfWakes - j.workerSelfWakes
		j.workerWakes, j.workerSelfWakes = worker.Wakes, worker.SelfWakes
		j.wakeSource, j.waker = worker.wakeSource, worker.waker
	}
	f.now = now
}
