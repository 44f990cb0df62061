// Package instrument lets goconsole attach to this process.
//
// Most programs need only the blank import of package auto. Call [Start]
// instead to choose options, to see errors, or to stop. Either way nothing is
// traced until a console attaches, and nothing is ever printed.
package instrument

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"github.com/goconsole/goconsole/internal/server"
	"github.com/goconsole/goconsole/internal/socket"
	"google.golang.org/grpc"
)

// Server is what consoles connect to.
type Server struct {
	addrs []net.Addr
	close func()
}

// running is the process's one server: its socket is named by the pid.
var running struct {
	sync.Mutex
	server *Server
}

// Start listens on this process's private Unix socket, and on TCP if
// [WithAddress] or GOCONSOLE_BIND asks for it. It closes any server started
// before, such as that of package auto.
//
// If only one of the two can be opened, Start returns both a server and an
// error. The server is safe to close in every case.
func Start(options ...Option) (*Server, error) {
	cfg, err := configure(options)
	if err != nil {
		return nil, fmt.Errorf("goconsole: %w", err)
	}
	running.Lock()
	defer running.Unlock()
	_ = running.server.Close()

	inner := server.New(server.NewService(cfg.budget))
	s := &Server{close: sync.OnceFunc(inner.Close)}
	local, localErr := socket.Listen()
	if localErr == nil {
		inner.Serve(local)
		s.addrs = append(s.addrs, local.Addr())
	}
	var remoteErr error
	if address := cmp.Or(cfg.address, os.Getenv("GOCONSOLE_BIND")); address != "" {
		var addr net.Addr
		if addr, remoteErr = inner.ServeTCP(address); remoteErr == nil {
			s.addrs = append(s.addrs, addr)
		}
	}
	running.server = s
	if err := errors.Join(localErr, remoteErr); err != nil {
		return s, fmt.Errorf("goconsole: %w", err)
	}
	return s, nil
}

// Addrs returns where s listens: the Unix socket first, and then TCP.
func (s *Server) Addrs() []net.Addr {
	if s == nil {
		return nil
	}
	return s.addrs
}

// Close disconnects all consoles, stops their tracing and removes the socket.
func (s *Server) Close() error {
	if s != nil {
		s.close()
	}
	return nil
}

// Register adds the service to the application's own gRPC server, which then
// decides who may call it. Of the options, only [WithCPUBudget] applies.
func Register(registrar grpc.ServiceRegistrar, options ...Option) error {
	cfg, err := configure(options)
	if err != nil {
		return fmt.Errorf("goconsole: %w", err)
	}
	server.NewService(cfg.budget).Register(registrar)
	return nil
}
