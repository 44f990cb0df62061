package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goconsole/goconsole/internal/symbol"
	"github.com/goconsole/goconsole/internal/textfile"
)

const (
	// sourceContext is the lines shown on each side of the one that matters.
	sourceContext = 2
	maxSourceSize = 4 << 20
	maxSources    = 64
)

// stack lists frames under a heading, unless there are none.
func (s *sheet) stack(heading string, stack symbol.Stack) {
	if len(stack) == 0 {
		return
	}
	s.heading(heading)
	location := stack.Location()
	add := func(l line, f *symbol.Frame) {
		s.entries = append(s.entries, entry{line: blanks(2).join(l), frame: f, stack: stack})
	}
	matters := func(f *symbol.Frame) bool { return f == location || f.Code >= symbol.Library }
	for rest := stack; len(rest) > 0; {
		f, run := rest[0], slices.IndexFunc(rest, matters)
		if run < 0 {
			run = len(rest)
		}
		if run >= 2 && !s.unfolded {
			// The outermost of them is the one that the program called.
			add(styled(fmt.Sprintf("%s and %d more in the standard library (z)", symbol.Short(rest[run-1].Function), run-1), dim), rest[run-1])
			rest = rest[run:]
			continue
		}
		style := dim
		if f == location {
			style = bold
		} else if matters(f) {
			style = plain
		}
		add(styled(symbol.Short(f.Function), style).add("  "+f.Place(), dim), f)
		if rest = rest[1:]; f == location && slices.Index(stack, f) == len(stack)-len(rest)-1 {
			for _, l := range s.source(f) {
				add(l, f)
			}
		}
	}
}

// source returns the lines around f, if its file is on this machine.
func (v *view) source(f *symbol.Frame) (lines []line) {
	text, known := v.sources[f.File]
	if !known && isSourceFile(f.File) {
		data, _ := textfile.Read(f.File, maxSourceSize) // without it, there is still the stack
		text = strings.Split(strings.NewReplacer("\t", "    ", "\r", "").Replace(string(data)), "\n")
	}
	if len(v.sources) >= maxSources {
		clear(v.sources)
	}
	v.sources[f.File] = text
	at := int(f.Line)
	for n := max(at-sourceContext, 1); n <= min(at+sourceContext, len(text)) && at <= len(text); n++ {
		mark, style := "  ", dim
		if n == at {
			mark, style = "› ", accent
		}
		lines = append(lines, styled(fmt.Sprintf("%s%4d  %s", mark, n, text[n-1]), style))
	}
	return lines
}

// isSourceFile keeps a target from having us read, or edit, any file that it cares to name.
func isSourceFile(path string) bool {
	if ext := filepath.Ext(path); ext != ".go" && ext != ".rs" && ext != ".s" || strings.HasPrefix(filepath.ToSlash(path), "//") {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
