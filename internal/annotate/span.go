package annotate

import (
	"context"
	"encoding/hex"
	"sync/atomic"

	"github.com/goconsole/goconsole/internal/format"
)

// SpanID is an OpenTelemetry trace id, and then a span id.
type SpanID [16 + 8]byte

// MaxSpanName is in bytes.
const MaxSpanName = 63

// Span is one of the application's sampled spans.
type Span struct {
	ID   SpanID
	Name string
}

// SpanOf finds the span of a context. It is set by the package that links OpenTelemetry, if any does.
var SpanOf atomic.Pointer[func(context.Context) (Span, bool)]

// Log takes one of the verbs about spans.
func (s Span) Log(verb Verb) {
	var value [2*len(s.ID) + MaxSpanName]byte
	unlabelled.log(verb, string(append(hex.AppendEncode(value[:0], s.ID[:]), format.Clip(s.Name, MaxSpanName)...)))
}

// ParseSpan reads the value of such a log.
func ParseSpan(value []byte) (id SpanID, name []byte, ok bool) {
	if len(value) < 2*len(id) {
		return id, nil, false
	}
	_, err := hex.Decode(id[:], value[:2*len(id)])
	return id, value[2*len(id):], err == nil
}
