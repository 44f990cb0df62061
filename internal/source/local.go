package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/goconsole/goconsole/internal/socket"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"golang.org/x/sync/errgroup"
)

// ImportLine is what instruments a program.
const ImportLine = `import _ "github.com/goconsole/goconsole/instrument/auto"`

// process is the local process with the given pid.
func process(pid int) (*Source, error) {
	var orPort string
	if pid > 1024 && pid < 1<<16 {
		orPort = fmt.Sprintf(" (for a port, write :%d)", pid)
	}
	if !socket.Exists(pid) {
		return nil, fmt.Errorf("there is no process %d%s; `console list` shows those that you can attach to", pid, orPort)
	}
	path, err := socket.Find(pid)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("process %d has no goconsole socket in %s; add %s to it, or give the address of its pprof server", pid, socket.Dir(), ImportLine)
	} else if err != nil {
		return nil, err
	}
	e := socketEndpoint(path, Options{})
	e.name = fmt.Sprint("pid ", pid)
	src := e.source()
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
	_, err := socket.Find(pid)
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
			target, err := socketEndpoint(socket.Path(pid), Options{}).describe(ctx)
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

// Starting is a process that is about to listen. Its stream ends when exited is closed.
func Starting(name string, pid int, exited <-chan struct{}) *Source {
	e := socketEndpoint(socket.Path(pid), Options{})
	e.name = name
	src := e.source()
	stream := src.Stream
	src.Shared = false
	src.Stream = func(ctx context.Context, sink Sink) error {
		var err error
		// It closes its socket a moment before it exits, and may open another with instrument.Start.
		for deadline := time.Now().Add(connectTimeout); time.Now().Before(deadline); {
			var sinkErr error
			err = stream(ctx, func(u *pb.Update) error {
				deadline, sinkErr = time.Now().Add(connectTimeout), sink(u)
				return sinkErr
			})
			if sinkErr != nil || ctx.Err() != nil {
				return err
			}
			select {
			case <-exited:
				return nil
			case <-time.After(5 * time.Millisecond):
			}
		}
		return err
	}
	return src
}
