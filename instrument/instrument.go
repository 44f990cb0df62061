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
	"time"

	"github.com/goconsole/goconsole/internal/server"
	"github.com/goconsole/goconsole/internal/socket"
	"github.com/goconsole/goconsole/internal/tracer"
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
	s, err := listen(cfg)
	if wait, _ := time.ParseDuration(os.Getenv(waitVariable)); wait > 0 && len(s.addrs) > 0 {
		_ = os.Unsetenv(waitVariable) // children are not to wait
		tracer.AwaitStart(wait)
	}
	return s, err
}

// waitVariable makes Start wait that long for a console, so that it sees the start-up.
const waitVariable = "GOCONSOLE_WAIT"

func listen(cfg config) (*Server, error) {
	running.Lock()
	defer running.Unlock()
	_ = running.server.Close()

	service := server.NewService(cfg.budget)
	inner := server.New(service)
	s := &Server{close: sync.OnceFunc(inner.Close)}
	running.server = s
	local, err := socket.Listen()
	if err == nil {
		inner.Serve(local)
		s.addrs = append(s.addrs, local.Addr())
	}
	if address := cmp.Or(cfg.address, os.Getenv("GOCONSOLE_BIND")); address != "" {
		var addr net.Addr
		access, remoteErr := cfg.access()
		if remoteErr == nil {
			addr, remoteErr = inner.ServeTCP(address, access)
		}
		if remoteErr == nil {
			s.addrs = append(s.addrs, addr)
		}
		err = errors.Join(err, remoteErr)
	}
	if err != nil {
		service.SetProblem(err)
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

// Close sends consoles their last update, stops their tracing and removes the
// socket. It gives a console 2 s at most.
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
