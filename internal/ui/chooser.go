package ui

import (
	"fmt"
	"slices"
	"strings"
)

// ColumnName is the name of a column on any screen, as a config file gives it.
type ColumnName struct{ name string }

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *ColumnName) UnmarshalText(text []byte) error {
	var known []string
	for _, open := range []func() page{groupsPage, tasksPage, warningsPage, waitsPage, executorsPage, treePage} {
		if list, ok := open().(listing); ok {
			known = append(known, list.columnNames(nil)...)
		}
	}
	if n.name = strings.ToLower(string(text)); !slices.Contains(known, n.name) {
		slices.Sort(known)
		return fmt.Errorf("there is no column %q; choose from %s", text, strings.Join(slices.Compact(known), ", "))
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (n ColumnName) MarshalText() ([]byte, error) { return []byte(n.name), nil }

// chooser is the page that turns the columns of a list on and off.
type chooser struct{ *document }

func (c *console) chooseColumns() {
	list := pageAs[listing](c)
	c.push(chooser{&document{name: "Columns", write: func(s *sheet) {
		list.render(s.view, s.width, 1) // to find which have room
		for _, name := range list.columnNames(s.view) {
			l := styled("[x] "+name, plain)
			if s.hidden[name] {
				l = styled("[ ] "+name, plain)
			} else if !list.hadRoomFor(name) {
				l = l.add("  no room: turn another off, or sort by it", dim)
			}
			s.entries = append(s.entries, entry{line: l, target: func() page {
				s.hidden[name] = !s.hidden[name]
				return nil
			}})
		}
	}}})
}
