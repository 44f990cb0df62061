package source

import (
	"context"
	"errors"
	"fmt"
	"time"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// patience is how long past the end a live target may stay silent. A process
// with a million goroutines takes some seconds over one generation.
const patience = 20 * time.Second

var errEnough = errors.New("watched for long enough")

// For streams until the target's own clock has moved on by span, or to the end
// if span is 0. It stops only after a whole update.
func (s *Source) For(ctx context.Context, span time.Duration, sink Sink) error {
	if span <= 0 {
		return orCause(ctx, s.Stream(ctx, sink))
	}
	if s.expect != nil {
		s.expect(span)
	}
	if s.Live {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, span+patience, fmt.Errorf("%s has stopped answering; is it suspended?", s.Name))
		defer cancel()
	}
	began, first := time.Now(), true
	var start time.Duration
	err := s.Stream(ctx, func(u *pb.Update) error {
		elapsed := time.Duration(u.GetElapsedNs())
		if first && s.Live {
			first, start = false, elapsed
		}
		if err := sink(u); err != nil || u.GetMore() {
			return err
		}
		// The clock of a target that has never been traced does not move.
		if elapsed-start >= span || elapsed == 0 && u.GetNotice() != "" && time.Since(began) >= span {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return orCause(ctx, err)
}

// orCause prefers the reason that ctx ended, since gRPC does not keep it.
func orCause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
