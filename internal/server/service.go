// Package server serves this process's tasks over gRPC.
package server

import (
	"context"
	"errors"

	"github.com/goconsole/goconsole/internal/feed"
	"github.com/goconsole/goconsole/internal/tracer"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Caps on open calls, each of which costs the host a goroutine and a chunk of memory.
const (
	MaxViewers     = 32
	MaxInspections = 128
)

// Service implements the console's gRPC service.
type Service struct {
	pb.UnimplementedConsoleServiceServer
	budget               float64
	viewers, inspections quota
}

// NewService returns a service that traces within the given share of GOMAXPROCS.
func NewService(budget float64) *Service {
	return &Service{budget: budget, viewers: make(quota, MaxViewers), inspections: make(quota, MaxInspections)}
}

// Register adds the service to a server.
func (s *Service) Register(server grpc.ServiceRegistrar) { pb.RegisterConsoleServiceServer(server, s) }

// Describe implements the RPC.
func (s *Service) Describe(context.Context, *pb.DescribeRequest) (*pb.Target, error) {
	return tracer.Describe(), nil
}

// Watch implements the RPC.
func (s *Service) Watch(_ *pb.WatchRequest, stream grpc.ServerStreamingServer[pb.Update]) error {
	return s.viewers.run("viewers", func() error {
		f, detach := tracer.Attach(tracer.Demand{Budget: s.budget, Prompt: true})
		defer func() { <-detach() }()
		return f.Watch(stream.Context(), stream.Send)
	})
}

// WatchTask implements the RPC.
func (s *Service) WatchTask(req *pb.WatchTaskRequest, stream grpc.ServerStreamingServer[pb.TaskDetails]) error {
	return s.inspections.run("tasks watched", func() error {
		f := tracer.Current()
		if f == nil {
			return status.Error(codes.FailedPrecondition, "nothing is being traced: call Watch first")
		}
		return f.WatchTask(stream.Context(), req.GetTaskId(), stream.Send)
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
