package export

import (
	"context"
	"slices"
	"strings"
	"time"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

func (e *Exporter) exportEpisode(episode *pb.Episode) {
	s := e.store
	var ctx context.Context
	t := s.Task(episode.GetTask())
	switch open := e.spans.open[episode.GetTask()]; {
	case s.Previous == 0 && s.Now-time.Duration(episode.GetEndNs()) > maxSpanLength:
		return // from long before we came
	case episode.GetSpan() != nil:
		ctx = within(episode.GetSpan())
	case episode.GetKind() == pb.EpisodeKind_EPISODE_KIND_POLL && slices.ContainsFunc(s.NewEpisodes(), func(part *pb.Episode) bool {
		return part.GetKind() == pb.EpisodeKind_EPISODE_KIND_COMPUTE && part.GetTask() == episode.GetTask() &&
			part.GetStartElapsedNs() < episode.GetEndElapsedNs() && part.GetEndElapsedNs() > episode.GetStartElapsedNs()
	}):
		return // its parts are in the application's spans
	case open != nil:
		ctx = trace.ContextWithSpan(context.Background(), open)
	case !isSelected(s.Group(episode.GetGroup())):
		return
	case t != nil:
		if open = e.spanOf(t, maxAncestry); open != nil {
			ctx = trace.ContextWithSpan(context.Background(), open)
		}
	}
	if ctx == nil || !e.spans.episodes.spend() {
		e.spans.droppedEpisodes++
		return
	}
	stack := s.Stack(episode.GetStack())
	attributes := append(groupAttributes(s.Group(episode.GetGroup())),
		attribute.String("goconsole.episode.kind", strings.ToLower(strings.TrimPrefix(episode.GetKind().String(), "EPISODE_KIND_"))),
		seconds("goconsole.episode.time", time.Duration(episode.GetLengthNs())), attribute.Int64("goconsole.task.id", int64(episode.GetTask())))
	if cause := s.Group(episode.GetCauseGroup()); cause.ID != 0 {
		attributes = append(attributes, attribute.String("goconsole.cause", strings.TrimSpace(cause.GetName()+" "+s.Stack(episode.GetCauseStack()).Location().Place())))
	}
	attributes = append(attributes, stackAttributes(stack.Location(), stack)...)
	e.start(ctx, s.Describe(episode), e.clock.elapsed(time.Duration(episode.GetStartElapsedNs())), attributes).
		End(trace.WithTimestamp(e.clock.elapsed(time.Duration(episode.GetEndElapsedNs()))))
}

// within returns a context whose span is one of the application's.
func within(span *pb.Span) context.Context {
	config := trace.SpanContextConfig{TraceFlags: trace.FlagsSampled}
	copy(config.TraceID[:], span.GetTraceId())
	copy(config.SpanID[:], span.GetSpanId())
	return trace.ContextWithSpanContext(context.Background(), trace.NewSpanContext(config))
}
