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

// formatFields writes key=value pairs, up to maxFields bytes.
func formatFields(fields []slog.Attr) string {
	var b strings.Builder
	for _, field := range fields {
		if field.Key == BlockingKey || field.Key == "" || b.Len() > maxFields {
			continue
		}
		value := format.Clip(field.Value.Resolve().String(), maxFields)
		if value == "" || strings.ContainsAny(value, ` ="`) {
			value = strconv.Quote(value)
		}
		b.WriteString(" " + format.Clip(field.Key, maxName) + "=" + value)
	}
	return strings.Clone(format.Clip(strings.TrimPrefix(b.String(), " "), maxFields))
}
