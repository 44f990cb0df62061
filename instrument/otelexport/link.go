package otelexport

import (
	"context"
	runtimetrace "runtime/trace"

	"github.com/goconsole/goconsole/internal/annotate"
	"github.com/goconsole/goconsole/internal/export"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// SpanProcessor ties each sampled span to the goroutine that starts it, and each
// wrapped job to the span of its context. It does nothing unless the process is
// being traced.
//
// [Start] adds one by itself. Add it yourself to see spans in the console, or to
// have `console export` link to them.
func SpanProcessor() sdktrace.SpanProcessor {
	annotate.SpanOf.Store(new(spanOfContext))
	return linker{}
}

type linker struct{}

func (linker) OnStart(_ context.Context, span sdktrace.ReadWriteSpan) {
	if runtimetrace.IsEnabled() {
		link(annotate.SpanBegan, span, span.Name())
	}
}

func (linker) OnEnd(span sdktrace.ReadOnlySpan) {
	if runtimetrace.IsEnabled() {
		link(annotate.SpanEnded, span, "")
	}
}

func (linker) Shutdown(context.Context) error   { return nil }
func (linker) ForceFlush(context.Context) error { return nil }

// link leaves out our own spans, which would otherwise be traced and exported in turn.
func link(verb annotate.Verb, span sdktrace.ReadOnlySpan, name string) {
	if sc := span.SpanContext(); sc.IsSampled() && span.InstrumentationScope().Name != export.Scope {
		annotate.Span{ID: idOf(sc), Name: name}.Log(verb)
	}
}

func spanOfContext(ctx context.Context) (annotate.Span, bool) {
	span := trace.SpanFromContext(ctx)
	found := annotate.Span{ID: idOf(span.SpanContext())}
	if named, ok := span.(sdktrace.ReadOnlySpan); ok {
		found.Name = named.Name()
	}
	return found, span.SpanContext().IsValid() && span.SpanContext().IsSampled()
}

func idOf(sc trace.SpanContext) (id annotate.SpanID) {
	traceID, spanID := sc.TraceID(), sc.SpanID()
	copy(id[copy(id[:], traceID[:]):], spanID[:])
	return id
}
