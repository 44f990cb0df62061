package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

const connectTimeout = 10 * time.Second

// endpoint is a place to connect to, which may speak any of the protocols.
type endpoint struct {
	Options
	name             string
	network, address string
	// host is for the Host header and the certificate.
	host string
	// pprof is the path that ends in /debug/pprof/, with any query that the user gave.
	pprof url.URL
	// secure says to use TLS. Unless schemeGiven, it is a guess.
	secure, schemeGiven bool
	// pathGiven: the address has a path, so it is not gRPC.
	pathGiven bool
}

func socketEndpoint(path string, options Options) *endpoint {
	return &endpoint{
		Options: options, name: path, network: "unix", address: path, host: "localhost",
		pprof: url.URL{Path: "/debug/pprof/"}, schemeGiven: true,
	}
}

var pprofEnding = regexp.MustCompile(`(/debug/pprof)(/.*)?$|(/pprof)(/[^/]*)?/*$|/trace/*$`)

func parseAddress(typed string, options Options) (*endpoint, error) {
	text, schemeGiven := typed, strings.Contains(typed, "://")
	if !schemeGiven {
		text = "http://" + typed
	}
	// The errors do not quote the address, which may hold a password.
	u, err := url.Parse(text)
	switch {
	case err == nil && (u.Scheme == "unix" || u.Scheme == "file"):
		return socketEndpoint(u.Path, options), nil
	case err != nil || strings.Count(u.Host, ":") > 1 && !strings.HasPrefix(u.Host, "["):
		return nil, errors.New("that is not a file or an address; write host:port, [::1]:port for IPv6, or a URL")
	case u.Scheme != "http" && u.Scheme != "https":
		return nil, fmt.Errorf("cannot use %s://; write http://, https://, or no scheme", u.Scheme)
	}

	e := &endpoint{Options: options, network: "tcp", schemeGiven: schemeGiven, pathGiven: strings.Trim(u.Path, "/") != ""}
	e.secure = u.Scheme == "https" || !schemeGiven && options.TLS != nil
	host, port := cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "80")
	if ip := net.ParseIP(host); ip != nil && ip.IsUnspecified() {
		host = "localhost" // copied from where the server listens
	}
	if u.Port() == "" && e.secure {
		port = "443"
	}
	e.address = net.JoinHostPort(host, port)
	e.host, e.name = e.address, e.address+strings.TrimRight(u.Path, "/")

	base := pprofEnding.ReplaceAllString(u.Path, "$1$3")
	if !pprofEnding.MatchString(u.Path) {
		base = strings.TrimRight(u.Path, "/") + "/debug/pprof"
	}
	e.pprof = url.URL{Path: base + "/", RawQuery: u.RawQuery}
	if u.User != nil {
		request := http.Request{Header: http.Header{}}
		maps.Copy(request.Header, options.Header)
		password, _ := u.User.Password()
		request.SetBasicAuth(u.User.Username(), password)
		e.Header = request.Header
	}
	return e, nil
}

// isPrivate reports whether what is sent stays on this machine, or is encrypted.
// A name other than localhost could resolve to anywhere, so it does not count.
func (e *endpoint) isPrivate() bool {
	host, _, _ := net.SplitHostPort(e.address)
	return e.secure || e.network == "unix" || host == "localhost" || net.ParseIP(host).IsLoopback()
}

var secretHeader = regexp.MustCompile(`(?i)auth|cookie|token|key|secret|pass|jwt|session`)

// checkPrivacy refuses to send credentials in clear text off the machine.
func (e *endpoint) checkPrivacy() error {
	for name := range e.Header {
		if !e.isPrivate() && secretHeader.MatchString(name) {
			return fmt.Errorf("refusing to send the %s header to %s in clear text; use https://, or a tunnel to localhost", name, e.address)
		}
	}
	return nil
}

func (e *endpoint) dial(ctx context.Context) (net.Conn, error) {
	return (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, e.network, e.address)
}

func (e *endpoint) tlsConfig() *tls.Config {
	config := new(tls.Config)
	if e.TLS != nil {
		config = e.TLS.Clone()
	}
	host, _, _ := net.SplitHostPort(e.address)
	config.ServerName = cmp.Or(config.ServerName, host)
	return config
}
