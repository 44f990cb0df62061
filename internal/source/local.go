package source

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/goconsole/goconsole/internal/socket"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"golang.org/x/sync/errgroup"
)

// ImportLine is what instruments a program.
const ImportLine = `import _ "github.com/goconsole/goconsole/instrument/auto"`

// Socket is the process that listens on a Unix socket.
func Socket(path string) *Source { return endpoint{network: "unix", address: path}.source(path) }

// Process is the local process with the given pid.
func Process(pid int) (*Source, error) {
	if !socket.Exists(pid) {
		return nil, fmt.Errorf("there is no process %d; `console list` shows those that you can attach to", pid)
	}
	if !isInstrumented(pid) {
		return nil, fmt.Errorf("process %d has no goconsole socket in %s; add %s to it", pid, socket.Dir(), ImportLine)
	}
	if err := socket.CheckDir(socket.Dir(), os.Getuid()); err != nil {
		return nil, err
	}
	src := endpoint{network: "unix", address: socket.Path(pid)}.source(fmt.Sprintf("pid %d", pid))
	stream := src.Stream
	src.Stream = func(ctx context.Context, sink Sink) error {
		err := stream(ctx, sink)
		if !socket.Exists(pid) {
			return ErrGone
		}
		return err
	}
	return src, nil
}

func isInstrumented(pid int) bool {
	_, err := os.Stat(socket.Path(pid))
	return err == nil
}

// List describes this user's instrumented processes, without tracing them.
func List(ctx context.Context) ([]*pb.Target, error) {
	pids, err := socket.List()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	targets := make([]*pb.Target, len(pids))
	var all errgroup.Group
	for i, pid := range pids {
		all.Go(func() error {
			target, err := endpoint{network: "unix", address: socket.Path(pid)}.describe(ctx)
			if err != nil {
				target = &pb.Target{Program: "(not answering)"}
			}
			target.Pid = int64(pid)
			targets[i] = target
			return nil
		})
	}
	return targets, all.Wait()
}
