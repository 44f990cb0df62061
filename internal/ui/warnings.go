package ui

import (
	"hash/maphash"
	"iter"
	"slices"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/warn"
)

// warningList shows the selected warning in full below the list.
type warningList struct{ *table[warn.Warning] }

var seed = maphash.MakeSeed()

func warningsPage() page {
	type row = warn.Warning
	return warningList{&table[row]{
		name:   "Warnings",
		empty:  "No warning has been raised.",
		sortBy: -1,
		source: func(v *view) iter.Seq2[uint64, row] {
			return func(yield func(uint64, row) bool) {
				for _, w := range v.Warnings {
					if !yield(maphash.String(seed, string(w.Kind))+uint64(w.Group), w) {
						return
					}
				}
			}
		},
		target: func(v *view, w row) page { return groupTasksPage(v.Group(w.Group)) },
		about:  func(_ *view, w row) subject { return aboutWarning(w) },
		columns: []column[row]{
			{name: "warn", width: 13, text: func(_ *view, w row) string { return string(w.Kind) }, cell: func(_ *view, w row, _ int) line {
				if w.Active {
					return styled(string(w.Kind), alarm)
				}
				return styled(string(w.Kind), dim)
			}},
			{name: "name", width: 22, grow: 2, text: func(_ *view, w row) string { return w.Name }},
			{name: "location", width: 18, grow: 1, text: func(v *view, w row) string { return v.place(w.Location) }},
			{name: "state", width: 18, text: warningState},
			{name: "times", rank: 2, number: func(_ *view, w row) float64 { return float64(w.Times) }},
			{name: "message", width: 30, grow: 3, rank: 1, text: func(_ *view, w row) string { return w.Message }},
		},
	}}
}

func warningState(v *view, w warn.Warning) string {
	if w.Active {
		return "active for " + format.Duration(v.Elapsed-w.Raised)
	}
	return "cleared " + format.Duration(v.Elapsed-w.Cleared) + " ago"
}

func (l warningList) render(v *view, width, height int) []line {
	lines := l.table.render(v, width, min(len(v.Warnings)+1, max(height/3, 3)))
	if w, ok := l.current(v); ok {
		s := sheet{view: v, width: width}
		s.warning(w)
		lines = append(lines, nil)
		for _, e := range s.entries {
			lines = append(lines, e.fit(width))
		}
	}
	return lines
}

// warningPage follows a warning as it changes.
func warningPage(w warn.Warning) page {
	return &document{name: string(w.Kind), about: func(*view) subject { return aboutWarning(w) }, write: func(s *sheet) {
		if i := slices.IndexFunc(s.Warnings, func(now warn.Warning) bool { return now.Kind == w.Kind && now.Group == w.Group }); i >= 0 {
			w = s.Warnings[i]
		}
		s.warning(w)
	}}
}

func (s *sheet) warning(w warn.Warning) {
	s.lines(styled(w.Message, alarm).add(" in ", plain).add(w.Name, bold))
	s.linkToTask(w.Task, w.Group)
	s.paragraph("seen", w.Evidence)
	s.paragraph("cause", w.Cause)
	s.paragraph("fix", w.Kind.Fix())
	s.stack("Stack", w.Stack)
	s.stack(w.RelatedAs, w.Related)
}
