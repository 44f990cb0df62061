package export

import (
	"context"

	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/warn"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/log"
	"go.opentelemetry.io/otel/trace"
)

const warningEvent = "goconsole.warning"

// exportWarning is outside the rate limit: there is at most one for each kind and group at a time.
func (e *Exporter) exportWarning(w warn.Warning) {
	s := e.store
	at := e.clock.observed(s.Now, true)
	attributes := append(groupAttributes(s.Group(w.Group)), attribute.String("goconsole.warning.kind", string(w.Kind)),
		attribute.String("goconsole.warning.message", w.Message), attribute.String("goconsole.warning.evidence", w.Evidence),
		attribute.String("goconsole.warning.fix", w.Kind.Fix()))
	if w.Cause != "" {
		attributes = append(attributes, attribute.String("goconsole.cause", w.Cause))
	}
	attributes = append(attributes, stackAttributes(w.Location, w.Stack)...)

	var span trace.Span
	if t := e.witness(w); t != nil {
		open := e.spans.open[t.ID]
		if open == nil {
			open = e.startSpan(t, maxAncestry)
		}
		span, open.warned = open, s.Now
	} else {
		span = e.start(context.Background(), w.Name, at, groupAttributes(s.Group(w.Group)))
		defer span.End(trace.WithTimestamp(at))
	}
	span.AddEvent(warningEvent, trace.WithTimestamp(at), trace.WithAttributes(attributes...))

	var record log.Record
	record.SetEventName(warningEvent)
	record.SetTimestamp(at)
	record.SetSeverity(log.SeverityWarn)
	record.SetSeverityText("WARN")
	record.SetBody(attribute.StringValue(w.Message + ": " + w.Name))
	record.AddAttributes(attributes...)
	e.spans.made++
	e.logger.Emit(trace.ContextWithSpan(context.Background(), span), record)
}

// witness returns the task to put a warning on, or nil.
func (e *Exporter) witness(w warn.Warning) *store.Task {
	if t := e.store.Task(w.Task); t != nil {
		return t
	}
	for t := range e.store.Changed() {
		if t.Group == w.Group {
			return t
		}
	}
	return nil
}
