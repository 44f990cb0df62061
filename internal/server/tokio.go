package server

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/goconsole/goconsole/internal/feed"
	"github.com/goconsole/goconsole/internal/totokio"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
)

// tokioInterval is what that client expects. It sorts and redraws everything for each update.
const tokioInterval = time.Second

// tokioService serves the stock tokio-console, from the same feed and within the same quotas.
type tokioService struct {
	tokiopb.UnimplementedInstrumentServer
	service *Service

	mu sync.Mutex
	// clients is by connection, which is all that ties a Pause to its streams.
	clients map[string]*tokioClient
}

type tokioClient struct {
	calls   int
	paused  bool
	changed chan struct{}
}

// join returns the caller's state, which lasts while it has a call open.
func (s *tokioService) join(ctx context.Context) (client *tokioClient, leave func()) {
	var key string
	if caller, ok := peer.FromContext(ctx); ok {
		// The callers on a Unix socket have no address, but each connection has its own value for it.
		key = fmt.Sprintf("%p %v", caller.Addr, caller.Addr)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clients == nil {
		s.clients = map[string]*tokioClient{}
	}
	if client = s.clients[key]; client == nil {
		client = &tokioClient{changed: make(chan struct{})}
		s.clients[key] = client
	}
	client.calls++
	return client, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if client.calls--; client.calls == 0 {
			delete(s.clients, key)
		}
	}
}

func (s *tokioService) state(client *tokioClient) (paused bool, changed <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return client.paused, client.changed
}

func (s *tokioService) setPaused(ctx context.Context, paused bool) (*tokiopb.Nothing, error) {
	client, leave := s.join(ctx)
	defer leave()
	s.mu.Lock()
	defer s.mu.Unlock()
	close(client.changed)
	client.paused, client.changed = paused, make(chan struct{})
	return &tokiopb.Nothing{}, nil
}

func (s *tokioService) Pause(ctx context.Context, _ *tokiopb.Nothing) (*tokiopb.Nothing, error) {
	return s.setPaused(ctx, true)
}

func (s *tokioService) Resume(ctx context.Context, _ *tokiopb.Nothing) (*tokiopb.Nothing, error) {
	return s.setPaused(ctx, false)
}

func (s *tokioService) WatchState(_ *tokiopb.Nothing, stream grpc.ServerStreamingServer[tokiopb.State]) error {
	return s.service.inspections.run("tasks watched", func() error {
		ctx, release := s.service.untilClosing(stream.Context())
		defer release()
		client, leave := s.join(ctx)
		defer leave()
		for {
			paused, changed := s.state(client)
			if err := stream.Send(&tokiopb.State{Paused: paused}); err != nil {
				return err
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
}

func (s *tokioService) WatchUpdates(_ *tokiopb.Nothing, stream grpc.ServerStreamingServer[tokiopb.Update]) error {
	return view(s.service, stream, func(ctx context.Context, f *feed.Feed, send func(*tokiopb.Update) error) error {
		client, leave := s.join(ctx)
		defer leave()
		// The client waits for the headers before it does anything else.
		if err := stream.SendHeader(nil); err != nil {
			return err
		}
		translator := totokio.New(send)
		return f.Watch(ctx, func(u *pb.Update) error {
			const taskCost = 4 * time.Microsecond
			f.Charge(taskCost * time.Duration(len(u.GetTasks())))
			err := translator.Apply(u)
			if err == nil && !u.GetMore() && u.GetObservedNs() > 0 {
				s.rest(ctx, client)
			}
			return err
		})
	})
}

// rest waits out the interval, and any pause. The feed merges what happens meanwhile.
func (s *tokioService) rest(ctx context.Context, client *tokioClient) {
	select {
	case <-time.After(tokioInterval):
	case <-ctx.Done():
	}
	for paused, changed := s.state(client); paused && ctx.Err() == nil; paused, changed = s.state(client) {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (s *tokioService) WatchTaskDetails(req *tokiopb.TaskDetailsRequest, stream grpc.ServerStreamingServer[tokiopb.TaskDetails]) error {
	if req.GetId().GetId() == 0 {
		return status.Error(codes.InvalidArgument, "no task was named")
	}
	client, leave := s.join(stream.Context())
	defer leave()
	return s.service.inspect(stream.Context(), req.GetId().GetId(), func(d *pb.TaskDetails) error {
		if paused, _ := s.state(client); paused {
			// The client's screen blocks until it has the headers.
			_ = stream.SendHeader(nil) // it fails if they have been sent
			return nil
		}
		return stream.Send(totokio.Details(d))
	})
}
