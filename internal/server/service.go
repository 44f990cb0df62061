// Package server serves this process's tasks over gRPC.
package server

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/goconsole/goconsole/internal/feed"
	"github.com/goconsole/goconsole/internal/tracer"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Caps on open calls, each of which costs the host a goroutine and a chunk of memory.
const (
	MaxViewers     = 32
	MaxInspections = 128
	maxDownloads   = 2
)

// Service implements the console's gRPC service.
type Service struct {
	pb.UnimplementedConsoleServiceServer
	// StallLimit is how long a viewer may leave an update unread.
	StallLimit time.Duration

	budget                          float64
	viewers, inspections, downloads quota
	// closing is done when the server closes.
	closing context.Context
	close   context.CancelFunc
	problem atomic.Pointer[string]
}

// NewService returns a service that traces within the given share of GOMAXPROCS.
func NewService(budget float64) *Service {
	s := &Service{
		StallLimit: 30 * time.Second, budget: budget,
		viewers: make(quota, MaxViewers), inspections: make(quota, MaxInspections), downloads: make(quota, maxDownloads),
	}
	s.closing, s.close = context.WithCancel(context.Background())
	return s
}

// SetProblem has Describe tell of an error that the host has no way to print.
func (s *Service) SetProblem(err error) { s.problem.Store(new(strings.ToValidUTF8(err.Error(), ""))) }

// untilClosing returns a context that also ends when the server closes.
func (s *Service) untilClosing(call context.Context) (context.Context, func() bool) {
	ctx, cancel := context.WithCancelCause(call)
	return ctx, context.AfterFunc(s.closing, func() { cancel(feed.ErrClosing) })
}

// Register adds the service to a server.
func (s *Service) Register(server grpc.ServiceRegistrar) {
	pb.RegisterConsoleServiceServer(server, s)
	tokiopb.RegisterInstrumentServer(server, &tokioService{service: s})
}

// Describe implements the RPC.
func (s *Service) Describe(context.Context, *pb.DescribeRequest) (*pb.Target, error) {
	target := tracer.Describe()
	if problem := s.problem.Load(); problem != nil {
		target.Problem = *problem
	}
	return target, nil
}

// Watch implements the RPC.
func (s *Service) Watch(_ *pb.WatchRequest, stream grpc.ServerStreamingServer[pb.Update]) error {
	return view(s, stream, func(ctx context.Context, f *feed.Feed, send func(*pb.Update) error) error { return f.Watch(ctx, send) })
}

// view runs a call that keeps the process traced, for as long as its viewer keeps reading.
func view[T any](s *Service, stream grpc.ServerStreamingServer[T], watch func(context.Context, *feed.Feed, func(*T) error) error) error {
	return s.viewers.run("viewers", func() error {
		ctx, release := s.untilClosing(stream.Context())
		defer release()
		f, detach := tracer.Attach(tracer.Demand{Budget: s.budget, Prompt: true})
		defer func() { <-detach() }()

		// Only the handler's return can end a Send that is blocked, so sending has a goroutine of its own.
		ended := make(chan error, 1)
		end := func(err error) {
			select {
			case ended <- err:
			default:
			}
		}
		go func() {
			defer func() {
				if recovered := recover(); recovered != nil {
					end(feed.Fault(recovered))
				}
			}()
			end(watch(ctx, f, func(msg *T) error {
				defer time.AfterFunc(s.StallLimit, func() { end(errStalled) }).Stop()
				return stream.Send(msg)
			}))
		}()
		return <-ended
	})
}

var errStalled = status.Error(codes.Aborted, "this viewer stopped reading, so the process is no longer traced for it")

var errNotWatched = status.Error(codes.FailedPrecondition, "nothing is being traced: call Watch first")

// WatchTask implements the RPC.
func (s *Service) WatchTask(req *pb.WatchTaskRequest, stream grpc.ServerStreamingServer[pb.TaskDetails]) error {
	return s.inspect(stream.Context(), req.GetTaskId(), stream.Send)
}

func (s *Service) inspect(call context.Context, task uint64, send func(*pb.TaskDetails) error) error {
	return s.inspections.run("tasks watched", func() error {
		f := tracer.Current()
		if f == nil {
			return errNotWatched
		}
		ctx, release := s.untilClosing(call)
		defer release()
		return f.WatchTask(ctx, task, send)
	})
}

// RawTrace implements the RPC.
func (s *Service) RawTrace(_ *pb.RawTraceRequest, stream grpc.ServerStreamingServer[pb.TracePiece]) error {
	return s.downloads.run("traces being saved", func() error {
		f := tracer.Current()
		if f == nil {
			return errNotWatched
		}
		trace, err := f.RawTrace()
		for piece := range slices.Chunk(trace, 256<<10) {
			if err := stream.Send(&pb.TracePiece{Data: piece}); err != nil {
				return err
			}
		}
		return err
	})
}

// quota bounds the calls of one kind.
type quota chan struct{}

// run makes a call if there is room. gRPC would let its panic kill the host.
func (q quota) run(what string, call func() error) (err error) {
	select {
	case q <- struct{}{}:
	default:
		return status.Errorf(codes.ResourceExhausted, "this process already has its limit of %d %s", cap(q), what)
	}
	defer func() {
		<-q
		if recovered := recover(); recovered != nil {
			err = feed.Fault(recovered)
		}
		err = statusOf(err)
	}()
	return call()
}

func statusOf(err error) error {
	switch _, isStatus := status.FromError(err); {
	case isStatus:
		return err
	case errors.Is(err, feed.ErrNoTask):
		return status.Error(codes.NotFound, feed.ErrNoTask.Error())
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return status.FromContextError(err).Err()
	default:
		return status.Error(codes.Internal, err.Error())
	}
}
