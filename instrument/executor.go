package instrument

import (
	"context"
	"log/slog"
	"runtime/trace"

	"github.com/goconsole/goconsole/internal/annotate"
)

// Executor names a pool, an event loop or a server, whose work then shows as
// tasks of its own. It runs nothing and holds nothing, so it needs no set-up:
//
//	const images instrument.Executor = "images"
type Executor string

// Job wraps f for handing to any pool. The time until the pool calls it is the
// job's time in the queue. A panic in f passes through, and a nil f does nothing.
//
// The context is not kept: it only ties the job to the span that submitted it.
func (e Executor) Job(ctx context.Context, name string, f func(), fields ...slog.Attr) func() {
	if f == nil {
		return func() {}
	}
	label := e.label(name, fields)
	switch {
	case trace.IsEnabled():
		job := annotate.Submit(ctx, label, fields)
		return func() { _ = job.Run(withoutError(f)) }
	case label.Blocking:
		return func() { _ = annotate.RunUnsubmitted(label, withoutError(f)) }
	default:
		// This is the path that every job takes in production, so it captures the least.
		return func() {
			if !trace.IsEnabled() {
				f()
				return
			}
			_ = annotate.RunUnsubmitted(e.label(name, nil), withoutError(f))
		}
	}
}

func withoutError(f func()) func() error { return func() error { f(); return nil } }

// JobErr is [Executor.Job] for pools such as errgroup. The error passes through.
func (e Executor) JobErr(ctx context.Context, name string, f func() error, fields ...slog.Attr) func() error {
	if f == nil {
		return func() error { return nil }
	}
	label := e.label(name, fields)
	switch {
	case trace.IsEnabled():
		job := annotate.Submit(ctx, label, fields)
		return func() error { return job.Run(f) }
	case label.Blocking:
		return func() error { return annotate.RunUnsubmitted(label, f) }
	default:
		return func() error {
			if !trace.IsEnabled() {
				return f()
			}
			return annotate.RunUnsubmitted(e.label(name, nil), f)
		}
	}
}

func (e Executor) label(name string, fields []slog.Attr) annotate.Label {
	return annotate.Label{Executor: string(e), Name: name, Blocking: annotate.IsBlocking(fields)}
}

// Task is a unit of a poll-style executor, such as an actor or a state machine.
// Its methods are safe for concurrent use, after it has finished, and on nil.
type Task struct{ polled annotate.Polled }

// Spawn returns a task that is ready for its first poll.
func (e Executor) Spawn(name string, fields ...slog.Attr) *Task {
	t := new(Task)
	t.polled.Spawn(e.label(name, fields), fields)
	return t
}

// Wake notes that t is ready to be polled again. Call it before queueing t.
func (t *Task) Wake() {
	if t != nil {
		t.polled.Wake()
	}
}

// Poll calls poll as one poll of t, and returns its answer. True finishes t.
// A nil poll counts as one that has nothing left to do.
func (t *Task) Poll(poll func() (done bool)) bool {
	switch {
	case poll == nil:
		t.Finish()
		return true
	case t == nil:
		return poll()
	default:
		return t.polled.Poll(poll)
	}
}

// Finish ends a task that will not be polled to its end. One that is dropped
// without it is finished when it is collected.
func (t *Task) Finish() {
	if t != nil {
		t.polled.Finish()
	}
}
