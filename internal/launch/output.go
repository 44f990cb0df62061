package launch

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	maxLines      = 5000
	maxLineLength = 2048
)

// Output keeps the latest lines that a program printed. Its zero value is ready.
type Output struct {
	mu      sync.Mutex
	lines   []string
	partial []byte
}

// Write implements io.Writer.
func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for piece := range bytes.Lines(p) {
		o.partial = append(o.partial, piece[:min(len(piece), maxLineLength-len(o.partial))]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			o.lines = append(o.lines[max(0, len(o.lines)+1-maxLines):], tidy(o.partial))
			o.partial = o.partial[:0]
		}
	}
	return len(p), nil
}

// Lines returns what is kept, oldest first.
func (o *Output) Lines() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.partial) > 0 {
		return append(slices.Clip(o.lines), tidy(o.partial))
	}
	return slices.Clip(o.lines)
}

// Loggers colour their lines even into a pipe. Other escapes stay, to be shown as text.
var colours = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func tidy(line []byte) string {
	return strings.ReplaceAll(strings.TrimRight(string(colours.ReplaceAll(line, nil)), "\r\n"), "\t", "    ")
}
