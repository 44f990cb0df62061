package server

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/goconsole/goconsole/internal/tracer"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
)

const (
	// maxRequest is far more than any of our requests needs.
	maxRequest = 16 << 10
	// maxStreams is per connection.
	maxStreams = MaxViewers + MaxInspections + 16
)

// Server serves a [Service] on listeners of its own.
type Server struct {
	service *Service
	servers []*grpc.Server
	serving sync.WaitGroup
}

// New returns a server that is not yet listening.
func New(service *Service) *Server { return &Server{service: service} }

// Serve takes over a listener, and serves on it in the background.
func (s *Server) Serve(l net.Listener, options ...grpc.ServerOption) {
	server := grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(maxRequest), grpc.MaxHeaderListSize(maxRequest),
		grpc.MaxConcurrentStreams(maxStreams), grpc.WaitForHandlers(true),
		// A viewer whose machine has gone must not keep the tracer on.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: 30 * time.Second, Timeout: 20 * time.Second}),
		grpc.ConnectionTimeout(10*time.Second))...)
	s.service.Register(server)
	reflection.Register(server)
	s.servers = append(s.servers, server)
	s.serving.Add(1)
	go s.accept(server, l)
}

func (s *Server) accept(server *grpc.Server, l net.Listener) {
	defer s.serving.Done()
	// Serve fails only if the listener is broken for good, and the host has no use for that news.
	_ = server.Serve(listener{l})
}

// closeGrace is how long viewers have to read their last update.
const closeGrace = 2 * time.Second

// Close sends viewers all that has happened, ends their calls, and returns once
// their tracing has stopped.
func (s *Server) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	if len(s.service.viewers) > 0 {
		tracer.Flush(ctx)
	}
	s.service.close()
	for _, server := range s.servers {
		hurry := context.AfterFunc(ctx, server.Stop)
		server.GracefulStop()
		hurry()
	}
	s.serving.Wait()
}

// listener and conn put a frame of ours on the stacks of gRPC's goroutines,
// which is how the fold tells them from those of the application's own servers.
type (
	listener struct{ net.Listener }
	conn     struct{ net.Conn }
)

func (l listener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return conn{c}, nil
}

func (c conn) Read(p []byte) (int, error)  { return c.Conn.Read(p) }
func (c conn) Write(p []byte) (int, error) { return c.Conn.Write(p) }
