// Package feed shares one live fold among any number of viewers.
package feed

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goconsole/goconsole/internal/fold"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Errors that viewers are given.
var (
	ErrNoTask = errors.New("no such live task")
	// ErrClosing, as the cause of a viewer's context, asks for one last update.
	ErrClosing = errors.New("the server is closing")
	errFault   = errors.New("a fault in goconsole stopped the tracing")
)

// Feed is safe for concurrent use. A viewer never holds it while sending, so a
// slow one delays nobody.
type Feed struct {
	mu      sync.Mutex
	fold    *fold.Fold
	recent  recent
	charged atomic.Int64
	// changed is closed and replaced at each change.
	changed chan struct{}
	// end is why nothing more will change, and broken that the fold is not to be read.
	end    error
	broken bool
}

// New returns a feed of the given process, with nothing in it yet.
func New(target *pb.Target) *Feed {
	return &Feed{fold: fold.New(target), changed: make(chan struct{})}
}

// Change runs change on the fold, and then wakes the viewers. It returns an
// error if the feed has ended, as it does if change panics.
func (f *Feed) Change(change func(*fold.Fold)) error {
	_, end := f.use(func() {
		change(f.fold)
		f.announce()
	})
	return end
}

// End makes viewers return err, once they have sent what there is.
func (f *Feed) End(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.end == nil {
		f.end = err
		f.announce()
	}
}

// Err returns why the feed has ended, or nil.
func (f *Feed) Err() error {
	_, end := f.use(func() {})
	return end
}

// EndOnPanic is to be deferred by any goroutine of ours, so that a fault in it
// stops the tracing and not the host.
func (f *Feed) EndOnPanic() {
	if recovered := recover(); recovered != nil {
		f.End(Fault(recovered))
	}
}

// Fault describes a recovered panic.
func Fault(recovered any) error { return fmt.Errorf("%w: %v", errFault, recovered) }

func (f *Feed) announce() {
	close(f.changed)
	f.changed = make(chan struct{})
}

// use runs do under the lock, unless the fold is broken. It returns a channel
// that is closed at the next change, and why the feed has ended if it has.
func (f *Feed) use(do func()) (changed <-chan struct{}, end error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer func() {
		if recovered := recover(); recovered != nil {
			f.end, f.broken = Fault(recovered), true
			f.announce()
		}
		changed, end = f.changed, f.end
	}()
	if !f.broken {
		do()
	}
	return
}

// Watch sends a snapshot and then changes, until ctx is done, send fails or the feed ends.
func (f *Feed) Watch(ctx context.Context, send func(*pb.Update) error) error {
	return f.watch(ctx, f.fold.NewCursor(), send)
}

// WatchActive is Watch without the goroutines that have no name and have not run.
func (f *Feed) WatchActive(ctx context.Context, send func(*pb.Update) error) error {
	cursor := f.fold.NewCursor()
	cursor.SkipDormant = true
	return f.watch(ctx, cursor, send)
}

// Charge counts CPU time that a viewer in the traced process has taken against the budget.
func (f *Feed) Charge(cost time.Duration) { f.charged.Add(int64(cost)) }

// taskCost is about what it takes to make a task's message and send it.
const taskCost = time.Microsecond

func (f *Feed) watch(ctx context.Context, cursor *fold.Cursor, send func(*pb.Update) error) error {
	for closing := false; ; {
		var chunk *pb.Update
		next := func() { chunk = cursor.Next() }
		// What changes between two chunks goes in the next update, so it is the
		// state at the first chunk that says whether to wait.
		changed, end := f.use(next)
		for chunk != nil {
			sending := chunk
			f.Charge(taskCost * time.Duration(len(chunk.GetTasks())))
			if err := send(sending); err != nil {
				return err
			}
			if chunk = nil; sending.GetMore() {
				_, _ = f.use(next)
			}
		}
		if closing {
			return nil
		}
		err := wait(ctx, changed, end)
		if closing = errors.Is(err, ErrClosing); err != nil && !closing {
			return err
		}
	}
}

// WatchTask sends the details of a task after each change, until the task ends.
func (f *Feed) WatchTask(ctx context.Context, id uint64, send func(*pb.TaskDetails) error) error {
	var inspection *fold.Inspection
	if _, end := f.use(func() { inspection = f.fold.Inspect(id) }); inspection == nil {
		return errors.Join(ErrNoTask, end)
	}
	defer func() { _, _ = f.use(inspection.Close) }()
	for {
		var details *pb.TaskDetails
		var live bool
		changed, end := f.use(func() { details, live = inspection.Details(), inspection.Live() })
		if details == nil {
			return end
		}
		if err := send(details); err != nil || !live {
			return err
		}
		if err := wait(ctx, changed, end); err != nil {
			return err
		}
	}
}

func wait(ctx context.Context, changed <-chan struct{}, end error) error {
	if end != nil {
		return end
	}
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
