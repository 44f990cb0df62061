// Package source turns whatever a user names as a target into a stream of updates.
package source

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Sink takes the chunks of updates, in order. An error from it ends the stream.
type Sink func(*pb.Update) error

// Source is one target.
type Source struct {
	// Name says what the target is, and holds no secret.
	Name string
	// Live is true of a running process, which Stream may be called again for.
	Live bool
	// Shared is true if its figures may go back to before Stream was called, for another viewer.
	Shared bool
	// Stream sends a snapshot and then changes. It returns nil only if there will be no more.
	Stream func(context.Context, Sink) error

	// These work while Stream runs, and are nil if the target cannot do them.

	// Inspect sends the details of a task.
	Inspect func(ctx context.Context, task uint64, sink func(*pb.TaskDetails) error) error
	// RawTrace writes the last seconds of the execution trace.
	RawTrace func(context.Context, io.Writer) error
	// Progress returns the share of a file that has been read.
	Progress func() float64

	// expect, if set, is told how long Stream will be watched.
	expect func(time.Duration)
}

// Options are how to reach a target over the network.
type Options struct {
	// TLS is nil unless the user gave a certificate or an authority.
	TLS    *tls.Config
	Token  string
	Header http.Header
	// Budget is the share of a pprof target's processors that tracing may cost.
	Budget float64
}

// ErrGone marks the end of a process that cannot come back.
var ErrGone = errors.New("the process has exited")

// Open works out what target is: a pid, a name, a socket, a file or an address.
func Open(ctx context.Context, target string, options Options) (*Source, error) {
	info, statErr := os.Stat(target)
	typed := strings.TrimSpace(target)
	pid, pidErr := strconv.Atoi(typed)
	// A program is often started from the directory that holds it.
	if pidErr != nil && !strings.ContainsAny(typed, `:/\`) && (statErr != nil || info.Mode()&0o100 != 0) {
		if src, err := named(ctx, typed); src != nil || err != nil {
			return src, err
		}
	}
	switch {
	case typed == "-":
		return reader("standard input", os.Stdin, 0), nil
	case statErr == nil && pidErr == nil && isInstrumented(pid):
		return nil, fmt.Errorf("%s is both a file and a process: write ./%s for the file, or run this elsewhere for the process", typed, typed)
	case statErr == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a directory; to build and watch a package, use: console run %s", target, target)
	case statErr == nil && info.Mode().Type() == os.ModeSocket:
		return probe(ctx, socketEndpoint(target, options))
	case statErr == nil:
		return file(target, info.Size())
	case pidErr == nil:
		return process(pid)
	case strings.Contains(typed, ":") && filepath.VolumeName(typed) == "" || strings.Contains(typed, "/debug/pprof"):
		e, err := parseAddress(typed, options)
		if err != nil {
			return nil, err
		}
		return probe(ctx, e)
	default:
		return nil, fmt.Errorf("%w; a target is a pid, a program's name, a socket, host:port, a URL or a file", statErr)
	}
}
