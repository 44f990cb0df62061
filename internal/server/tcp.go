package server

import (
	"cmp"
	"fmt"
	"net"
	"strings"
)

// ServeTCP listens at host:port, if that is safe with the given access rules.
func (s *Server) ServeTCP(address string, access Access) (net.Addr, error) {
	host, port, err := net.SplitHostPort(strings.TrimSpace(address))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: write it as host:port", address)
	}
	// The address is resolved once, so that what is checked is what is bound.
	addr, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, err
	}
	if err := access.allowsRemote(); err != nil && !addr.IP.IsLoopback() {
		return nil, fmt.Errorf("refusing to listen on %s: %w", address, err)
	}
	l, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, err
	}
	s.Serve(l, access.options()...)
	return l.Addr(), nil
}
