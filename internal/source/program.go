package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Program is a local process and, when that exits, the next to start with its name.
// Those in running are other copies of it, or other programs, and are passed over.
func Program(first *pb.Target, running []*pb.Target) (*Source, error) {
	src, err := process(int(first.GetPid()))
	if err != nil {
		return nil, err
	}
	var current atomic.Pointer[Source]
	current.Store(src)
	gone, name := false, first.GetProgram()
	errAwaited := fmt.Errorf("%s has exited; waiting for it to start again", name)
	return &Source{
		Name: name, Live: true, Shared: true,
		Stream: func(ctx context.Context, sink Sink) error {
			if gone {
				targets, _ := List(ctx) // the caller tries again
				i := slices.IndexFunc(targets, func(t *pb.Target) bool {
					return t.GetProgram() == name && !slices.ContainsFunc(running, func(old *pb.Target) bool { return old.GetPid() == t.GetPid() })
				})
				if i < 0 {
					return errAwaited
				}
				next, err := process(int(targets[i].GetPid()))
				if err != nil {
					return err
				}
				running = targets
				current.Store(next)
			}
			err := current.Load().Stream(ctx, sink)
			if gone = errors.Is(err, ErrGone); gone {
				return errAwaited
			}
			return err
		},
		Inspect: func(ctx context.Context, task uint64, sink func(*pb.TaskDetails) error) error {
			return current.Load().Inspect(ctx, task, sink)
		},
		RawTrace: func(ctx context.Context, w io.Writer) error { return current.Load().RawTrace(ctx, w) },
	}, nil
}

// named returns the local program with a name, or nil and no error if there is none.
func named(ctx context.Context, name string) (*Source, error) {
	targets, _ := List(ctx) // the name may well be a mistyped file, which is the error to give
	switch same := slices.DeleteFunc(slices.Clone(targets), func(t *pb.Target) bool { return t.GetProgram() != name }); len(same) {
	case 0:
		return nil, nil
	case 1:
		return Program(same[0], targets)
	default:
		return nil, fmt.Errorf("%d processes are named %s; give the pid of one from `console list`", len(same), name)
	}
}
