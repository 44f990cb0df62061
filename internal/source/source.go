// Package source turns whatever a user names as a target into a stream of updates.
package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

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
	// Stream sends a snapshot and then changes. It returns nil only at the end of a file.
	Stream func(context.Context, Sink) error
	// Inspect sends details of a task while Stream runs. It is nil if the target has none.
	Inspect func(ctx context.Context, task uint64, sink func(*pb.TaskDetails) error) error
}

// ErrGone marks the end of a process that cannot come back.
var ErrGone = errors.New("the process has exited")

// Open works out what target is: a pid, a socket, a file or an address.
func Open(_ context.Context, target string) (*Source, error) {
	info, statErr := os.Stat(target)
	typed := strings.TrimSpace(target)
	pid, pidErr := strconv.Atoi(typed)
	switch {
	case statErr == nil && pidErr == nil && isInstrumented(pid):
		return nil, fmt.Errorf("%s is both a file and a process: write ./%s for the file, or run this elsewhere for the process", typed, typed)
	case statErr == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a directory; to build and watch a package, use: console run %s", target, target)
	case statErr == nil && info.Mode().Type() == os.ModeSocket:
		return Socket(target), nil
	case statErr == nil:
		return file(target), nil
	case pidErr == nil:
		return Process(pid)
	case strings.Contains(typed, ":"):
		return address(typed), nil
	default:
		return nil, fmt.Errorf("%w; a target is a pid, a socket, host:port, a URL or a file", statErr)
	}
}
