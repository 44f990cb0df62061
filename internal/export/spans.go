package export

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

const (
	maxOpenSpans = 2048
	// A span is not sent until it ends, so a task that lives on gets one after another.
	maxSpanLength = time.Minute
	// burst is how many seconds' worth of spans may come at once.
	burst = 10
	// maxAncestry bounds the parents that are given spans for the sake of a child.
	maxAncestry = 16
)

// taskSpan is open.
type taskSpan struct {
	trace.Span
	group uint32
	began time.Duration
	// from is the task's counters at the start, and last as of seen.
	from, last measure.Counters
	seen       time.Duration
	// warned is when the warning that it is for was last active.
	warned time.Duration
}

type spans struct {
	open map[uint64]*taskSpan
	// ended has the tasks that the store still has, and that have had a span.
	ended           map[uint64]resumption
	tasks, episodes allowance
	// made and the drops are counts for the whole life of the exporter.
	made                          int
	droppedTasks, droppedEpisodes int64
}

func newSpans(rate float64) spans {
	return spans{open: map[uint64]*taskSpan{}, ended: map[uint64]resumption{}, tasks: allowance{rate, rate * burst}, episodes: allowance{rate, rate * burst}}
}

// allowance runs on the target's clock, so that a file is limited as it would have been live.
type allowance struct{ rate, left float64 }

func (a *allowance) earn(d time.Duration) { a.left = min(a.left+a.rate*d.Seconds(), a.rate*burst) }

func (a *allowance) spend() bool {
	if a.left < 1 {
		return false
	}
	a.left--
	return true
}

func (e *Exporter) exportSpans(raised []warn.Warning) {
	s := e.store
	e.spans.tasks.earn(s.Advance)
	e.spans.episodes.earn(s.Advance)
	for _, w := range raised {
		e.exportWarning(w)
	}
	for _, w := range warn.Active(e.judge.Warnings()) {
		if open := e.spans.open[w.Task]; open != nil {
			open.warned = s.Now
		}
	}
	// Episodes come longest first, and take their tasks' spans out of the allowance first.
	for _, episode := range s.NewEpisodes() {
		e.exportEpisode(episode)
	}
	for t := range s.Changed() {
		if g := s.Group(t.Group); isSelected(g) {
			e.spanOf(t, maxAncestry)
		}
	}
	for id, open := range e.spans.open {
		t := s.Task(id)
		if t != nil {
			open.last, open.seen = t.Counters(s.Now), min(s.Now, cmp.Or(endOf(t), s.Now))
		}
		if t == nil || t.State == measure.Done || s.Now-open.began >= maxSpanLength || !isSelected(s.Group(open.group)) && open.warned < s.Now {
			e.endSpan(id, t)
		}
	}
	maps.DeleteFunc(e.spans.ended, func(id uint64, _ resumption) bool { return s.Task(id) == nil })
}

func isSelected(g *store.Group) bool { return g.IsApp() && g.GetNamed() }

func endOf(t *store.Task) time.Duration {
	if t.State == measure.Done {
		return t.Since
	}
	return 0
}

// spanOf returns the open span of t, starting one if the limits allow, or else nil.
func (e *Exporter) spanOf(t *store.Task, ancestors int) *taskSpan {
	if open := e.spans.open[t.ID]; open != nil {
		return open
	}
	if earlier, had := e.spans.ended[t.ID]; had && t.State == measure.Done && earlier.at >= t.Since {
		return nil // a snapshot has brought it again
	}
	if len(e.spans.open) >= maxOpenSpans || !e.spans.tasks.spend() {
		e.spans.droppedTasks++
		return nil
	}
	return e.startSpan(t, ancestors)
}

func (e *Exporter) startSpan(t *store.Task, ancestors int) *taskSpan {
	s := e.store
	g, extras, counters := s.Group(t.Group), s.Extras(t), t.Counters(s.Now)
	open := &taskSpan{group: t.Group, seen: cmp.Or(endOf(t), s.Now), last: counters}
	open.began = open.seen - counters.Total()
	whole := t.StartSeen
	if earlier, had := e.spans.ended[t.ID]; had {
		open.began, open.from, whole = earlier.at, earlier.counters, false
	}

	ctx := context.Background()
	if g.GetKind() == pb.Kind_KIND_JOB && extras.Span != nil {
		ctx = within(extras.Span)
	} else if parent := s.Task(t.Parent); parent != nil && whole && ancestors > 0 && parent.ID != t.ID {
		if above := e.spans.open[parent.ID]; above != nil {
			ctx = trace.ContextWithSpan(ctx, above)
		} else if isSelected(s.Group(parent.Group)) && (parent.State != measure.Done || parent.Since > s.Previous) {
			if above = e.spanOf(parent, ancestors-1); above != nil {
				ctx = trace.ContextWithSpan(ctx, above)
			}
		}
	}
	attributes := append(groupAttributes(g), attribute.Int64("goconsole.task.id", int64(t.ID)), attribute.Bool("goconsole.task.start_seen", whole))
	if fields := extras.Fields; fields != "" {
		attributes = append(attributes, attribute.String("goconsole.task.fields", fields))
	}
	open.Span = e.start(ctx, g.GetName(), e.clock.observed(open.began, false), append(attributes, codeAttributes(g.Location)...))
	e.spans.open[t.ID] = open
	return open
}

func (e *Exporter) start(ctx context.Context, name string, at time.Time, attributes []attribute.KeyValue) trace.Span {
	if e.clock.guessed {
		attributes = append(attributes, attribute.Bool("goconsole.time.guessed", true))
	}
	e.spans.made++
	_, span := e.tracer.Start(ctx, name, trace.WithTimestamp(at), trace.WithAttributes(attributes...))
	return span
}

// endSpan takes t as nil if the task has gone without a last word.
func (e *Exporter) endSpan(id uint64, t *store.Task) {
	open := e.spans.open[id]
	delete(e.spans.open, id)
	c := open.last
	c.Sub(&open.from)
	open.SetAttributes(
		seconds("goconsole.task.busy_time", c.Time[measure.Running]), seconds("goconsole.task.sched_time", c.Time[measure.Scheduled]),
		seconds("goconsole.task.idle_time", c.Time[measure.Idle]), seconds("goconsole.task.syscall_time", c.Time[measure.Syscall]),
		attribute.Int64("goconsole.task.polls", c.Polls), attribute.Int64("goconsole.task.self_wakes", c.SelfWakes),
		attribute.Int64("goconsole.task.long_polls", c.LongPolls), attribute.Bool("goconsole.task.ended", t != nil && t.State == measure.Done),
	)
	open.End(trace.WithTimestamp(e.clock.observed(max(open.seen, open.began), open.seen > open.began)))
	if t != nil {
		e.spans.ended[id] = resumption{open.seen, open.last}
	}
}

// resumption is where the next span of a task takes up.
type resumption struct {
	at       time.Duration
	counters measure.Counters
}

func (e *Exporter) endAll() {
	for id := range e.spans.open {
		e.endSpan(id, nil)
	}
	clear(e.spans.ended)
}
