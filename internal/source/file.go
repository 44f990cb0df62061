package source

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/recording"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func file(path string, size int64) (*Source, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return reader(path, f, size), nil
}

// reader is a trace or a recording, which can be streamed once. Its size is 0 if unknown.
func reader(name string, f io.ReadCloser, size int64) *Source {
	counted := &progress{Reader: f}
	src := &Source{Name: name, Stream: func(ctx context.Context, sink Sink) error {
		// Closing the file is the only way to end a read of a pipe.
		stop := context.AfterFunc(ctx, func() { _ = f.Close() })
		defer func() {
			if stop() {
				_ = f.Close() // it was only read
			}
		}()
		r := bufio.NewReaderSize(counted, 256<<10)
		var err error
		if header, _ := r.Peek(recording.HeaderSize); recording.Is(header) {
			err = replay(r, sink)
		} else {
			err = foldTrace(ctx, r, &pb.Target{Program: strings.ToValidUTF8(filepath.Base(name), "")}, sink)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, advise(err))
		}
		return nil
	}}
	if size > 0 {
		src.Progress = func() float64 { return format.Share(counted.read.Load(), size) }
	}
	return src
}

type progress struct {
	io.Reader
	read atomic.Int64
}

func (p *progress) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	p.read.Add(int64(n))
	return n, err
}

func replay(r io.Reader, sink Sink) error {
	var last *pb.Update
	err := recording.Read(r, func(u *pb.Update) error {
		last = u
		return sink(u)
	})
	if last == nil || !errors.Is(err, recording.ErrCutOff) {
		return err
	}
	return sink(&pb.Update{
		ElapsedNs: last.GetElapsedNs(), ObservedNs: last.GetObservedNs(), ResumedNs: last.GetResumedNs(),
		Notice: "the recording is cut off; this is the part that is whole",
	})
}

func advise(err error) error {
	switch {
	case errors.Is(err, decode.ErrNotTrace):
		return fmt.Errorf("%w or a recording; make one with `console record`, `go test -trace` or /debug/pprof/trace", err)
	case errors.Is(err, decode.ErrCorrupt):
		return fmt.Errorf("%w; take the trace again, or copy it again as binary", err)
	case errors.Is(err, decode.ErrCutOff):
		return fmt.Errorf("%w before the end of its first generation; trace for longer, or call trace.Stop before exiting", err)
	case errors.Is(err, recording.ErrCorrupt):
		return fmt.Errorf("%w; copy it again as binary", err)
	case errors.Is(err, recording.ErrCutOff):
		return fmt.Errorf("%w before the end of its first update; record for longer", err)
	default:
		return err
	}
}
