package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"github.com/goconsole/goconsole/internal/profile"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

var errNotHTTP = errors.New("answers neither as goconsole, nor as tokio-console, nor in HTTP")

// maxProfile bounds the text of a profile.
const maxProfile = 32 << 20

// pprofClient talks to the handlers of net/http/pprof.
type pprofClient struct {
	*endpoint
	http *http.Client
	// maxRequest is how long a request for the trace may last.
	maxRequest time.Duration
	// noLeakProfile is set once the server has said that it has none.
	noLeakProfile atomic.Bool
}

func (e *endpoint) pprofSource(ctx context.Context) (*Source, error) {
	transport := &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return e.dial(ctx) },
		// An idle connection is a goroutine in the target, and compression would hold the trace back.
		TLSClientConfig: e.tlsConfig(), ForceAttemptHTTP2: true, DisableKeepAlives: true, DisableCompression: true,
	}
	// A redirect could take the headers to another host.
	c := &pprofClient{endpoint: e, maxRequest: longestRequest, http: &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
	// Servers often leave this handler out, so only a failure to speak HTTP counts. A gRPC server answers 415.
	_, err := c.program(ctx)
	if failure, ok := errors.AsType[*httpError](err); err != nil && (!ok || failure.status == http.StatusBadRequest || failure.status == http.StatusUnsupportedMediaType) {
		return nil, fmt.Errorf("%s %w", e.name, errNotHTTP)
	}
	src := traced(e.name, func(ctx context.Context) *pb.Target {
		program, _ := c.program(ctx)
		return &pb.Target{Program: cmp.Or(program, e.name)}
	}, c, c.follow)
	// An idle target takes seconds to fill the handler's buffer, but the end of a response empties it.
	src.expect = func(span time.Duration) { c.maxRequest = min(max(span, firstRequest), longestRequest) }
	return src, nil
}

// program leaves out the arguments, which may hold secrets.
func (c *pprofClient) program(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	text, err := c.text(ctx, "cmdline", nil)
	if first, _, _ := strings.Cut(text, "\x00"); first != "" && len(first) < 1024 && !strings.ContainsAny(first, "<\n") {
		return strings.ToValidUTF8(path.Base(first), ""), err
	}
	return "", err
}

type httpError struct {
	status int
	// fromPprof: the pprof handler itself refused, for the reason in text.
	fromPprof   bool
	text, where string
}

func (e *httpError) Error() string {
	switch {
	case e.fromPprof:
		return e.where + ": " + e.text
	case e.status == http.StatusNotFound:
		return e.where + " is not there; give the URL of the program's pprof handlers, or import net/http/pprof in it"
	case e.status == http.StatusUnauthorized, e.status == http.StatusForbidden:
		return fmt.Sprintf("%s refused with status %d; pass its credentials with --header", e.where, e.status)
	case e.status/100 == 3:
		return e.where + " redirects elsewhere; give the address of the pprof handlers themselves"
	default:
		return fmt.Sprintf("%s answered with status %d", e.where, e.status)
	}
}

func (c *pprofClient) get(ctx context.Context, handler string, query url.Values) (io.ReadCloser, error) {
	u := c.pprof
	values := u.Query()
	maps.Copy(values, query)
	u.Scheme, u.Host, u.Path, u.RawQuery = "http", c.host, u.Path+handler, values.Encode()
	if c.secure {
		u.Scheme = "https"
	}
	request := (&http.Request{Method: http.MethodGet, URL: &u, Header: http.Header{}, Host: c.Header.Get("Host")}).WithContext(ctx)
	maps.Copy(request.Header, c.Header)
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("cannot reach %s: %w", c.name, failure.Err) // the URL's query may hold a secret
	} else if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, 200))
	return nil, cmp.Or(response.Body.Close(), error(&httpError{
		response.StatusCode, response.Header.Get("X-Go-Pprof") != "", strings.TrimSpace(string(text)), c.address + u.Path,
	}))
}

func (c *pprofClient) text(ctx context.Context, handler string, query url.Values) (string, error) {
	body, err := c.get(ctx, handler, query)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(body, maxProfile))
	return string(text), cmp.Or(err, body.Close())
}

// Facts implements feed.Profiler.
func (c *pprofClient) Facts() (hasLeakProfile bool, heapBytes uint64) {
	return !c.noLeakProfile.Load(), 0
}

// Profile implements feed.Profiler.
func (c *pprofClient) Profile(name string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 6*connectTimeout)
	defer cancel()
	// A "seconds" from the user's URL would ask for a delta profile.
	text, err := c.text(ctx, name, url.Values{"debug": {"1"}, "seconds": nil})
	if errors.As(err, new(*httpError)) && name == profile.Leaks {
		c.noLeakProfile.Store(true)
	}
	return text, err
}
