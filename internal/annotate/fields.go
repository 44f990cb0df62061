package annotate

import (
	"log/slog"
	"strconv"
	"strings"

	"github.com/goconsole/goconsole/internal/format"
)

// BlockingKey is the key of the field that sets [Label.Blocking].
const BlockingKey = "goconsole.blocking"

// IsBlocking reports whether the fields declare work that blocks by design.
func IsBlocking(fields []slog.Attr) bool {
	for i := range fields {
		if fields[i].Key == BlockingKey {
			return true
		}
	}
	return false
}

// formatFields writes key=value pairs, up to MaxFields bytes.
func formatFields(fields []slog.Attr) string {
	var b strings.Builder
	for _, field := range fields {
		if field.Key == BlockingKey || field.Key == "" || b.Len() > MaxFields {
			continue
		}
		value := format.Clip(field.Value.Resolve().String(), MaxFields)
		if value == "" || strings.ContainsAny(value, ` ="`) {
			value = strconv.Quote(value)
		}
		b.WriteString(" " + format.Clip(field.Key, MaxName) + "=" + value)
	}
	return strings.Clone(format.Clip(strings.TrimPrefix(b.String(), " "), MaxFields))
}
