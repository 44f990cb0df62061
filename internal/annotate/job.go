package annotate

import (
	"context"
	"errors"
	"log/slog"
	"runtime/trace"
	"strconv"
	"sync/atomic"
	"unsafe"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// lastID is shared by jobs and polled tasks.
var lastID atomic.Uint64

// Job is one that was made while the process was traced.
type Job struct {
	label    *categories
	blocking bool
	digits   [20]byte
	length   uint8
}

func newJob(label Label) *Job {
	j := &Job{label: label.categories(), blocking: label.Blocking}
	j.length = uint8(len(strconv.AppendUint(j.digits[:0], lastID.Add(1), 10)))
	return j
}

// id points into j, whose digits never change, to save an allocation.
func (j *Job) id() string { return unsafe.String(&j.digits[0], j.length) }

// Submit logs a job that is about to be queued.
func Submit(ctx context.Context, label Label, fields []slog.Attr) *Job {
	j := newJob(label)
	if len(fields) == 0 {
		j.label.log(Submitted, j.id())
	} else {
		j.label.log(Submitted, j.id()+" "+formatFields(fields))
	}
	if spanOf := SpanOf.Load(); spanOf != nil && ctx != nil {
		if span, ok := (*spanOf)(ctx); ok {
			span.Log(SpanCarried)
		}
	}
	return j
}

// Run runs work as the job.
func (j *Job) Run(work func() error) error {
	j.label.log(Started, j.id())
	return runJob(j.blocking, work)
}

// RunUnsubmitted runs a job that was made while the process was not traced.
func RunUnsubmitted(label Label, work func() error) error {
	if trace.IsEnabled() {
		label.categories().log(Started, "")
	}
	return runJob(label.Blocking, work)
}

// RunNow runs a job that had no queue.
func RunNow(label Label, work func() error) error {
	if trace.IsEnabled() {
		label.categories().log(Entered, "")
	}
	return runJob(label.Blocking, work)
}

// Rename corrects the label of the job that is running on this goroutine.
func Rename(label Label) { label.categories().log(Renamed, "") }

// The fold knows runJob and runBlocking by name. On a stack, they show a job
// that began before tracing did, and that it is meant to block.

func runJob(blocking bool, work func() error) (err error) {
	// Recovering and panicking again would lose the panic's stack.
	outcome := Panicked
	defer func() {
		if trace.IsEnabled() {
			unlabelled.log(outcome, "")
		}
	}()
	if blocking {
		err = runBlocking(work)
	} else {
		err = work()
	}
	if outcome = Returned; err != nil && trace.IsEnabled() {
		outcome = failure(err)
	}
	return err
}

func runBlocking(work func() error) error { return work() }

func failure(err error) (outcome Verb) {
	// Unwrap and GRPCStatus are the program's code, and may not expect a nil pointer.
	outcome = Failed
	defer func() { _ = recover() }()
	code := status.Code(err)
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || code == codes.Canceled || code == codes.DeadlineExceeded {
		return Cancelled
	}
	return Failed
}
