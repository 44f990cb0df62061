package ui

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// table is a page that lists rows of R. Only the rows on the screen are drawn.
type table[R any] struct {
	name string
	// empty is what to say when there are no rows.
	empty   string
	columns []column[R]
	// source yields each row with an id that lasts from one update to the next.
	source func(*view) iter.Seq2[uint64, R]
	// target is what Enter opens for a row, or nil.
	target func(*view, R) page
	// about says what a row is of, or is nil.
	about func(*view, R) subject

	sortBy   int
	inverted bool
	query    string
	queryErr error
	matches  func(*view, R) bool

	rows  []row[R]
	total int
	// built is the state that rows were made for.
	built *tableState
	scroller
	// selected is the id of the row under the cursor, once the user has moved it.
	selected   uint64
	following  bool
	lastWidths []int
}

type row[R any] struct {
	id     uint64
	number float64
	item   R
}

type tableState struct {
	view     viewState
	sortBy   int
	inverted bool
	query    string
}

func (t *table[R]) title() string { return t.name }

// sortedBy sets the column to start with.
func (t *table[R]) sortedBy(name string) *table[R] {
	t.sortBy = slices.IndexFunc(t.columns, func(c column[R]) bool { return c.name == name })
	return t
}

func (t *table[R]) refresh(v *view) {
	state := tableState{v.state(), t.sortBy, t.inverted, t.query}
	if t.built != nil && *t.built == state {
		return
	}
	t.built, t.rows, t.total = &state, t.rows[:0], 0
	for id, item := range t.source(v) {
		if t.total++; t.matches == nil || t.matches(v, item) {
			t.rows = append(t.rows, row[R]{id: id, item: item})
		}
	}
	t.sort(v)
	if t.following {
		if i := slices.IndexFunc(t.rows, func(r row[R]) bool { return r.id == t.selected }); i >= 0 {
			t.cursor = i
		}
	}
	t.moveTo(t.cursor)
}

// sort puts large numbers first, and text and ids in rising order.
func (t *table[R]) sort(v *view) {
	if t.sortBy < 0 {
		return
	}
	c, sign := &t.columns[t.sortBy], 1.0
	if t.descending() {
		sign = -1
	}
	number := c.number
	if c.text != nil {
		number = t.textRanks(v, c)
	}
	for i := range t.rows {
		t.rows[i].number = sign * number(v, t.rows[i].item)
	}
	slices.SortFunc(t.rows, func(a, b row[R]) int {
		if a.number != b.number {
			return cmp.Compare(a.number, b.number)
		}
		return cmp.Compare(a.id, b.id)
	})
}

// textRanks numbers a column's distinct texts, which are few, so that rows sort as numbers.
func (t *table[R]) textRanks(v *view, c *column[R]) func(*view, R) float64 {
	ranks := map[string]float64{}
	var texts []string
	for _, r := range t.rows {
		text := c.text(v, r.item)
		if _, seen := ranks[text]; !seen {
			ranks[text], texts = 0, append(texts, text)
		}
	}
	slices.SortFunc(texts, func(a, b string) int {
		return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
	})
	for i, text := range texts {
		ranks[text] = float64(i)
	}
	ranks[""] = float64(len(texts)) // blanks go last
	return func(v *view, item R) float64 { return ranks[c.text(v, item)] }
}

func (t *table[R]) descending() bool {
	c := &t.columns[t.sortBy]
	return (c.text == nil && c.unit != identity) != t.inverted
}

func (t *table[R]) shows(v *view, i int) bool {
	c := &t.columns[i]
	return !v.hidden[c.name] && (c.absent == nil || !c.absent(v))
}

func (t *table[R]) render(v *view, width, height int) []line {
	t.refresh(v)
	t.lastWidths = widths(t.columns, func(i int) bool { return t.shows(v, i) }, t.sortBy, width)
	lines := []line{t.layOut(func(i, width int) line {
		c := &t.columns[i]
		title := styled(c.title(), bold)
		if i == t.sortBy {
			mark := "▲"
			if t.descending() {
				mark = "▼"
			}
			title = styled(c.title()+mark, accent.Bold(true))
		}
		return c.align(title, width)
	})}
	switch {
	case t.total == 0:
		return append(lines, wrap(t.empty, width, dim)...)
	case len(t.rows) == 0:
		return append(lines, styled("Nothing matches the filter. Esc clears it.", dim))
	}
	first, end := t.window(len(t.rows), height-1)
	for i := first; i < end; i++ {
		l := t.layOut(func(column, width int) line { return t.columns[column].draw(v, t.rows[i].item, width) })
		if i == t.cursor {
			l = l.selected(width)
		}
		lines = append(lines, l)
	}
	return lines
}

func (t *table[R]) layOut(cell func(column, width int) line) (l line) {
	for i, width := range t.lastWidths {
		if width > 0 {
			l = l.join(cell(i, width)).add(" ", plain)
		}
	}
	return l[:max(len(l)-1, 0)]
}

func (t *table[R]) moveTo(i int) {
	t.cursor = max(min(i, len(t.rows)-1), 0)
	if len(t.rows) > 0 {
		t.selected = t.rows[t.cursor].id
	}
}

func (t *table[R]) move(by int) {
	t.following = true
	t.moveTo(t.cursor + by)
}

func (t *table[R]) click(x, y int) {
	if y > 0 {
		t.move(t.top + y - 1 - t.cursor)
		return
	}
	for i, width := range t.lastWidths {
		if width == 0 {
			continue
		}
		if x -= width + 1; x < 0 && t.sortBy >= 0 {
			t.following, t.inverted, t.sortBy = true, i == t.sortBy && !t.inverted, i
			return
		}
	}
}

// current returns the row that was last drawn under the cursor.
func (t *table[R]) current(v *view) (item R, ok bool) {
	following := t.following
	t.following = true
	t.refresh(v)
	t.following = following
	if len(t.rows) == 0 {
		return item, false
	}
	return t.rows[t.cursor].item, true
}

func (t *table[R]) open(v *view) page {
	if item, ok := t.current(v); ok && t.target != nil {
		t.following = true
		return t.target(v, item)
	}
	return nil
}

func (t *table[R]) subject(v *view) subject {
	if item, ok := t.current(v); ok && t.about != nil {
		return t.about(v, item)
	}
	return subject{}
}

func (t *table[R]) hadRoomFor(name string) bool {
	i := slices.IndexFunc(t.columns, func(c column[R]) bool { return c.name == name })
	return i < len(t.lastWidths) && t.lastWidths[i] > 0
}

func (t *table[R]) columnNames(v *view) (names []string) {
	for _, c := range t.columns {
		if v == nil || c.absent == nil || !c.absent(v) {
			names = append(names, c.name)
		}
	}
	return names
}

func (t *table[R]) shiftSort(v *view, by int) {
	for n := len(t.columns); n > 0 && t.sortBy >= 0; n-- {
		if t.sortBy = (t.sortBy + by + len(t.columns)) % len(t.columns); t.shows(v, t.sortBy) {
			break
		}
	}
	t.following, t.inverted = true, false
}

func (t *table[R]) invertSort() { t.following, t.inverted = true, !t.inverted }

func (t *table[R]) filter() string { return t.query }

// setFilter keeps the last good filter while the query is in error.
func (t *table[R]) setFilter(query string) {
	matches, err := parseFilter(query, t.columns)
	if t.query, t.queryErr = query, err; err == nil {
		t.matches = matches
	}
}

func (t *table[R]) status() line {
	switch {
	case t.queryErr != nil:
		return styled(t.queryErr.Error(), alarm)
	case t.query != "":
		return styled("/"+t.query, accent).add(fmt.Sprintf("  %d of %d", len(t.rows), t.total), dim)
	default:
		return styled(fmt.Sprint(t.total), dim)
	}
}

// scroller keeps a cursor inside a window.
type scroller struct{ cursor, top int }

// window returns the range of n rows to draw in the given height.
func (s *scroller) window(n, height int) (first, end int) {
	height = max(height, 1)
	s.top = max(min(s.top, s.cursor, n-height), s.cursor-height+1, 0)
	return s.top, min(s.top+height, n)
}
