package source

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/budget"
	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/feed"
)

const (
	// firstRequest is short, since the handler never flushes: a generation's last
	// bytes come only with the next one, or with the end of the response.
	firstRequest = 200 * time.Millisecond
	// longestRequest bounds how long the target goes on tracing if we vanish without a word.
	longestRequest = 5 * time.Minute
	// silence is how long a response may bring no generation before a proxy is taken to be holding it.
	silence = 15 * time.Second
)

var (
	errRestarted = errors.New("the process has restarted")
	errLeft      = errors.New("left to keep to the budget")
	errSilent    = errors.New("the trace is not arriving")
)

// follower makes one request after another of the trace handler.
type follower struct {
	*pprofClient
	intake *feed.Intake
	// longest is the most that the server and its proxies have been found to allow.
	longest time.Duration
	// These are of the last generation.
	number  uint64
	threads map[uint64]bool
}

func (c *pprofClient) follow(ctx context.Context, intake *feed.Intake) error {
	defer ignoreSuspend()()
	f := follower{pprofClient: c, intake: intake, longest: c.maxRequest}
	for refusals := 0; ctx.Err() == nil; {
		length := f.longest
		if !intake.Started() {
			length = min(length, firstRequest)
		} else if !intake.Affords(0) {
			length = min(length, budget.MinWindow)
		}
		began := time.Now()
		err := f.request(ctx, length)
		wait := intake.Rest()
		refused, _ := errors.AsType[*httpError](err)
		switch {
		case refused != nil && refused.fromPprof && strings.Contains(refused.text, "enable tracing"):
			// Our own last request holds the tracer until the handler sees that we have left.
			if refusals, wait = refusals+1, 100*time.Millisecond; refusals > 5 {
				intake.Stall("something else is tracing " + c.name + "; retrying until it stops")
				wait = time.Second
			}
		case refused != nil && refused.fromPprof && strings.Contains(refused.text, "WriteTimeout") && length > firstRequest:
			f.longest = length / 2
		case err == nil, errors.Is(err, errLeft):
			refusals = 0
		case intake.Started() && length > budget.MinWindow && isCut(err, refused):
			// Next time, end before whatever cut it does.
			f.longest = max(min(length, time.Since(began))*3/4, budget.MinWindow)
			if errors.Is(err, errSilent) || refused != nil {
				f.longest = budget.MinWindow
			}
		default:
			return err
		}
		for ; wait > 0 && ctx.Err() == nil; wait = intake.Rest() {
			select {
			case <-time.After(wait):
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}

// isCut reports whether a timeout, in the server or in a proxy, could explain err.
func isCut(err error, refused *httpError) bool {
	return errors.Is(err, errCut) || errors.Is(err, errSilent) || refused != nil && !refused.fromPprof && refused.status >= 500
}

func (f *follower) request(ctx context.Context, length time.Duration) error {
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	watchdog := time.AfterFunc(silence+min(length, budget.MinWindow), func() { leave(fmt.Errorf("%s: %w", f.name, errSilent)) })
	defer watchdog.Stop()
	began, first := time.Now(), true
	body, err := f.get(ctx, "trace", url.Values{"seconds": {strconv.FormatFloat(length.Seconds(), 'f', 3, 64)}})
	if err == nil {
		err = pump(ctx, body, f.intake, func(g *decode.Generation) error {
			watchdog.Reset(silence)
			if first && f.isAnotherProcess(g) {
				return errRestarted
			}
			f.remember(g)
			first = false
			err := f.intake.Add(g)
			f.intake.Budget.Set(time.Now(), f.Budget, f.intake.Procs())
			if err == nil && length > budget.MinWindow && f.intake.OverBudget(began) {
				err = errLeft
			}
			return err
		})
	}
	if errors.Is(err, decode.ErrNotTrace) {
		return fmt.Errorf("%s%strace did not answer with a Go execution trace; give the URL of the pprof handlers", f.address, f.pprof.Path)
	}
	return orCause(ctx, err)
}

// isAnotherProcess goes by the count of generations, which lasts as long as a
// process, and by its threads, for a balancer that has chosen another backend.
func (f *follower) isAnotherProcess(g *decode.Generation) bool {
	if f.number == 0 {
		return false
	}
	for thread := range g.Threads() {
		if f.threads[thread] {
			return g.Number <= f.number
		}
	}
	return true
}

func (f *follower) remember(g *decode.Generation) {
	if f.number = g.Number; f.threads == nil || len(f.threads) > decode.MaxThreads {
		f.threads = map[uint64]bool{}
	}
	for thread := range g.Threads() {
		f.threads[thread] = true
	}
}
