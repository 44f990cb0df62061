package ui

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/format"
)

// unit says how the numbers of a column are written, and read in a filter.
type unit uint8

const (
	count unit = iota
	duration
	percent
	rate
	identity
)

func (u unit) format(v float64) string {
	switch u {
	case duration:
		return format.Duration(time.Duration(v))
	case percent:
		return format.Percent(v)
	case rate:
		return format.Rate(v)
	case identity:
		return strconv.FormatUint(uint64(v), 10)
	default:
		return format.Count(int64(v))
	}
}

// column is one column of a table of R. It has text or a number, to be sorted
// and filtered by, and is drawn from that unless it has a cell.
type column[R any] struct {
	// name is its title in lower case.
	name   string
	text   func(*view, R) string
	number func(*view, R) float64
	unit   unit
	cell   func(v *view, row R, width int) line
	// blank reports that a row has no such figure.
	blank func(R) bool

	width int
	// grow is its share of spare room, which it takes up to maxGrownWidth.
	grow int
	// rank is the order in which columns claim room on a narrow screen, from 0.
	rank int
	// absent reports that the source cannot fill it.
	absent func(*view) bool
}

const maxGrownWidth = 56

func (c *column[R]) draw(v *view, row R, width int) line {
	var l line
	switch {
	case c.blank != nil && c.blank(row):
	case c.cell != nil:
		l = c.cell(v, row, width)
	case c.name == "location":
		l = styled(keepEnd(c.text(v, row), width), plain) // for the line number
	case c.text != nil:
		l = styled(c.text(v, row), plain)
	default:
		n, style := c.number(v, row), plain
		if n <= 0 {
			style = dim
		}
		l = styled(c.unit.format(n), style)
	}
	return c.align(l, width)
}

func (c *column[R]) align(l line, width int) line {
	if c.number != nil && c.grow == 0 {
		return l.alignRight(width)
	}
	return l.fit(width)
}

func (c *column[R]) title() string { return strings.ToUpper(c.name) }

// widths gives each column its room, or 0 if it must give way. The column
// sorted by always shows, so that the order can be understood.
func widths[R any](columns []column[R], shown func(int) bool, sortBy, total int) []int {
	var order []int
	for i := range columns {
		if shown(i) {
			order = append(order, i)
		}
	}
	rank := func(i int) int {
		if i == sortBy {
			return 0
		}
		return columns[i].rank
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(a) - rank(b) })
	given, spare := make([]int, len(columns)), total+1
	for _, i := range order {
		// A title leaves room for the mark of the sort order.
		width := max(columns[i].width, len(columns[i].name)+1)
		if columns[i].name == "name" && columns[i].grow > 1 {
			width = max(width, min(total/4, 30)) // a row is no use if its name cannot be read
		}
		if width < spare {
			given[i], spare = width, spare-width-1
		}
	}
	for grew := true; grew; {
		grew = false
		for i, c := range columns {
			if more := min(c.grow, spare, maxGrownWidth-given[i]); given[i] > 0 && more > 0 {
				given[i], spare, grew = given[i]+more, spare-more, true
			}
		}
	}
	return given
}
