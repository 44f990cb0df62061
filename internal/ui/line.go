package ui

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"
	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
)

// Styles use the terminal's own background and the first ANSI colours, which
// its theme keeps readable whether it is dark or light.
var (
	plain  = tcell.StyleDefault
	dim    = plain.Dim(true)
	bold   = plain.Bold(true)
	accent = plain.Foreground(tcell.ColorTeal)
	good   = plain.Foreground(tcell.ColorGreen)
	alarm  = plain.Foreground(tcell.ColorMaroon).Bold(true)
	notice = plain.Foreground(tcell.ColorPurple)

	stateStyles = [...]tcell.Style{measure.Running: good, measure.Scheduled: notice, measure.Idle: dim, measure.Syscall: accent, measure.Done: dim}
)

// span is text in one style. Style never travels inside text, as it does in
// tview's tags, so nothing from a target can be taken for markup.
type span struct {
	text  string
	style tcell.Style
}

// line is one row of the screen.
type line []span

func styled(text string, style tcell.Style) line { return line{{format.Text(text), style}} }

func (l line) add(text string, style tcell.Style) line {
	return append(l, span{format.Text(text), style})
}

func (l line) join(other line) line { return append(l, other...) }

func (l line) width() (cells int) {
	for _, s := range l {
		cells += uniseg.StringWidth(s.text)
	}
	return cells
}

// fit pads l on the right to width cells, or cuts it short with an ellipsis.
func (l line) fit(width int) line {
	if spare := width - l.width(); spare >= 0 {
		return l.join(blanks(spare))
	}
	var cut line
	room := width - 1
	for _, s := range l {
		rest, state := s.text, -1
		for rest != "" {
			_, after, cells, next := uniseg.FirstGraphemeClusterInString(rest, state)
			if cells > room {
				cut = append(cut, span{s.text[:len(s.text)-len(rest)] + strings.Repeat("…", min(max(width, 0), 1)), s.style})
				return cut.join(blanks(room))
			}
			rest, state, room = after, next, room-cells
		}
		cut = append(cut, s)
	}
	return cut
}

// alignRight is fit with the padding on the left.
func (l line) alignRight(width int) line { return blanks(width - l.width()).join(l).fit(width) }

func blanks(n int) line { return line{{strings.Repeat(" ", max(n, 0)), plain}} }

// selected draws l as the row under the cursor.
func (l line) selected(width int) line {
	l = slices.Clone(l.fit(width))
	for i, s := range l {
		// A bar in reverse would read as its opposite.
		if !strings.ContainsAny(s.text, "▁▂▃▄▅▆▇█▒▓") {
			l[i].style = plain.Reverse(true)
		}
	}
	return l
}

// wrap breaks text at spaces into lines of at most width cells.
func wrap(text string, width int, style tcell.Style) (lines []line) {
	current := ""
	for word := range strings.FieldsSeq(format.Text(text)) {
		if current != "" && uniseg.StringWidth(current+" "+word) > width {
			lines, current = append(lines, styled(current, style)), ""
		}
		current = strings.TrimPrefix(current+" "+word, " ")
	}
	return append(lines, styled(current, style))
}

// keepEnd cuts text at its start, if it is over width characters.
func keepEnd(text string, width int) string {
	if runes := []rune(text); len(runes) > width && width > 0 {
		return "…" + string(runes[len(runes)-width+1:])
	}
	return text
}
