package source

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/fold"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// maxGeneration is the most that one generation of a trace may hold outside the
// traced process. The runtime ends one each second.
const maxGeneration = 1 << 30

// foldTrace sends one update for each generation in r.
func foldTrace(ctx context.Context, r io.Reader, target *pb.Target, sink Sink) error {
	f := fold.New(target)
	cursor, generations := f.NewCursor(), 0
	send := func() error {
		for {
			chunk := cursor.Next()
			if err := sink(chunk); err != nil || !chunk.GetMore() {
				return err
			}
		}
	}
	splitter := decode.Splitter{
		Emit: func(g *decode.Generation) error {
			defer g.Release()
			if err := errors.Join(ctx.Err(), f.Add(g)); err != nil {
				return err
			}
			generations++
			return send()
		},
		Limit:    maxGeneration,
		Oversize: func() error { return fmt.Errorf("%w of 1 GiB for one generation", decode.ErrLimit) },
	}
	if _, err := io.Copy(&splitter, r); err != nil {
		return err
	}
	err := splitter.Close()
	switch {
	case err == nil && generations == 0:
		return decode.ErrCutOff
	case generations > 0 && (errors.Is(err, decode.ErrCutOff) || errors.Is(err, decode.ErrCorrupt)):
		// A format without end markers can show that it was cut only by failing to decode.
		f.SetNotice("the trace is cut off; this is the part that is whole")
		return send()
	default:
		return err
	}
}
