package ui

import (
	"fmt"

	"github.com/goconsole/goconsole/internal/symbol"
)

// document is a page of lines that scrolls, where some lines lead on.
type document struct {
	name  string
	write func(*sheet)
	// task is the one to ask for details of, or 0.
	task uint64
	// about is nil if the page is of nothing in particular.
	about func(*view) subject

	entries []entry
	scroller
}

type entry struct {
	line
	// target is what Enter opens, or nil.
	target func() page
	// frame is set, with the stack that it is in, on a line of one.
	frame *symbol.Frame
	stack symbol.Stack
}

// sheet is a document being written.
type sheet struct {
	*view
	width   int
	entries []entry
}

const labelWidth = 12

func (s *sheet) lines(lines ...line) {
	for _, l := range lines {
		s.entries = append(s.entries, entry{line: l})
	}
}

func (s *sheet) heading(text string) {
	if len(s.entries) > 0 {
		s.lines(nil)
	}
	s.lines(styled(text, bold))
}

func (s *sheet) indented(lines ...line) {
	for _, l := range lines {
		s.lines(blanks(2).join(l))
	}
}

func (s *sheet) field(label string, value line) {
	s.lines(styled(label, dim).fit(labelWidth).join(value))
}

// paragraph is a field whose text wraps. It is left out if empty.
func (s *sheet) paragraph(label, text string) {
	if text == "" {
		return
	}
	for _, l := range wrap(text, s.width-labelWidth, plain) {
		s.field(label, l)
		label = ""
	}
}

// link makes the last line lead to a page.
func (s *sheet) link(target func() page) {
	last := &s.entries[len(s.entries)-1]
	last.line, last.target = last.add(" ›", accent), target
}

func (d *document) title() string { return d.name }

func (d *document) render(v *view, width, height int) (lines []line) {
	s := sheet{view: v, width: width}
	d.write(&s)
	d.entries = s.entries
	d.move(0)
	first, end := d.window(len(d.entries), height)
	for i := first; i < end; i++ {
		l := d.entries[i].fit(width)
		if i == d.cursor {
			l = l.selected(width)
		}
		lines = append(lines, l)
	}
	return lines
}

func (d *document) move(by int) { d.cursor = max(min(d.cursor+by, len(d.entries)-1), 0) }

func (d *document) click(_, y int) { d.move(d.top + y - d.cursor) }

func (d *document) open(*view) page {
	if d.cursor < len(d.entries) && d.entries[d.cursor].target != nil {
		return d.entries[d.cursor].target()
	}
	return nil
}

func (d *document) status() line {
	if len(d.entries) == 0 {
		return nil
	}
	return styled(fmt.Sprintf("line %d of %d", d.cursor+1, len(d.entries)), dim)
}

func (d *document) inspects() uint64 { return d.task }

// subject is that of the page, but with the stack under the cursor if there is one.
func (d *document) subject(v *view) (s subject) {
	if d.about != nil {
		s = d.about(v)
	}
	if d.cursor < len(d.entries) && d.entries[d.cursor].stack != nil {
		s.frame, s.text = d.entries[d.cursor].frame, d.entries[d.cursor].stack.Lines()
	}
	return s
}
