package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/feed"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// A live trace is folded far faster than any program writes one, so few generations ever wait.
const (
	inboxDepth        = 8
	maxLiveGeneration = 256 << 20
)

var (
	errCut      = errors.New("the connection ended in the middle of the trace")
	errFinished = errors.New("the trace has ended")
)

// traced is a running process whose raw trace is folded here. fill feeds an
// intake, and returns nil if the process has ended.
func traced(name string, describe func(context.Context) *pb.Target, profiler feed.Profiler, fill func(context.Context, *feed.Intake) error) *Source {
	var current atomic.Pointer[feed.Feed]
	current.Store(feed.New(&pb.Target{}))
	return &Source{
		Name: name, Live: true,
		Stream: func(ctx context.Context, sink Sink) error {
			f := feed.New(describe(ctx))
			current.Store(f)
			intake := feed.NewIntake(f, profiler)
			intake.Remote = true
			ctx, cancel := context.WithCancel(ctx)
			filled := make(chan struct{})
			defer func() { cancel(); <-filled }()
			go func() {
				defer close(filled)
				defer f.EndOnPanic()
				f.End(cmp.Or(fill(ctx, intake), errFinished))
			}()
			err := f.Watch(ctx, func(u *pb.Update) error {
				if u.GetObservedNs() == 0 && u.GetNotice() == "" {
					return nil // until there is data, the connection may yet be refused
				}
				return sink(u)
			})
			if errors.Is(err, errFinished) {
				return nil
			}
			return err
		},
		Inspect: func(ctx context.Context, task uint64, sink func(*pb.TaskDetails) error) error {
			return current.Load().WatchTask(ctx, task, sink)
		},
		RawTrace: func(_ context.Context, w io.Writer) error {
			trace, err := current.Load().RawTrace()
			if err == nil {
				_, err = w.Write(trace)
			}
			return err
		},
	}
}

// Piped is a series of processes, each of which writes its trace to a
// connection. next returns the next, or io.EOF. It can be streamed once.
func Piped(name string, next func(context.Context) (*pb.Target, io.ReadCloser, error)) *Source {
	var target *pb.Target
	var trace io.ReadCloser
	src := traced(name, func(context.Context) *pb.Target { return target }, nil, func(ctx context.Context, intake *feed.Intake) error {
		// A program that crashes or is killed cuts its trace off, and that is its end.
		if err := pump(ctx, trace, intake, intake.Add); !errors.Is(err, errCut) && !errors.Is(err, decode.ErrNotTrace) {
			return err
		}
		return nil
	})
	one := src.Stream
	src.Stream = func(ctx context.Context, sink Sink) (err error) {
		for err == nil {
			if target, trace, err = next(ctx); errors.Is(err, io.EOF) {
				return nil
			} else if err == nil {
				err = one(ctx, sink)
			}
		}
		return err
	}
	return src
}

// pump reads a trace as fast as it comes, whatever add does, and closes it.
func pump(ctx context.Context, trace io.ReadCloser, intake *feed.Intake, add func(*decode.Generation) error) error {
	hangUp := func() { _ = trace.Close() } // it was only read
	defer context.AfterFunc(ctx, hangUp)()
	inbox := feed.NewInbox(inboxDepth, maxLiveGeneration)
	var readErr error
	go func() {
		defer close(inbox.Generations)
		if _, readErr = io.Copy(inbox, trace); readErr == nil {
			readErr = inbox.Close()
		}
	}()
	var addErr error
	for g := range inbox.Generations {
		if addErr == nil {
			inbox.Report(intake)
			if addErr = add(g); addErr != nil {
				hangUp()
			}
		}
	}
	hangUp()
	switch {
	case addErr != nil:
		return addErr
	case readErr == nil, errors.Is(readErr, decode.ErrNotTrace), errors.Is(readErr, decode.ErrVersion):
		return readErr
	default:
		return fmt.Errorf("%w (%w)", errCut, readErr)
	}
}
