package store

import (
	"maps"
	"time"

	"github.com/goconsole/goconsole/internal/measure"
)

// RecentSpan is the least time that recent figures cover, once there is that
// much. They cover at most about twice as much.
const RecentSpan = time.Second

// mark is a task's counters at one time.
type mark struct {
	at       time.Duration
	counters measure.Counters
}

// marks are where a task's recent figures are measured from. A task that has
// stayed in one state for RecentSpan needs none, and most tasks have.
type marks struct {
	older, newer mark
	changed      time.Duration
}

func (t *Task) markAt(at time.Duration) mark { return mark{at, t.Counters(at)} }

// Recent returns the change in t's counters lately, and the span that it covers.
func (s *Store) Recent(t *Task) (change measure.Counters, span time.Duration) {
	from := mark{at: max(s.Now-RecentSpan, t.Since)}
	if m, ok := s.recentMarks(t, s.Now); ok {
		from = m.older
	} else {
		from = t.markAt(from.at)
	}
	change = t.Counters(s.Now)
	change.Sub(&from.counters)
	return change, max(s.Now-from.at, 0)
}

// CPU returns the share of one processor that t has used lately.
func (s *Store) CPU(t *Task) float64 {
	if t.State != measure.Running && t.InState(s.Now) >= RecentSpan {
		return 0
	}
	change, span := s.Recent(t)
	// A task that has run for all of its few microseconds is not using a whole processor.
	return min(GroupSample{At: max(span, min(RecentSpan, s.Now)), Counters: change}.CPU(), 1)
}

func (s *Store) recentMarks(t *Task, now time.Duration) (marks, bool) {
	if t.InState(now) >= RecentSpan {
		return marks{}, false
	}
	m, ok := s.marks[t.ID]
	return m, ok
}

// moveMarks is called when t has replaced was.
func (s *Store) moveMarks(t, was *Task) {
	m, ok := s.recentMarks(was, s.Previous)
	switch {
	case was.ID == 0 || was.State == measure.Done:
		total := t.counters.Total()
		// An old task may be new only to this viewer, and its past is not recent.
		if firstSeen := t.Since - total; total > 0 && s.Now-firstSeen <= 3*RecentSpan {
			s.marks[t.ID] = marks{mark{at: firstSeen}, mark{at: firstSeen}, s.Now}
		}
		return
	case !ok:
		m.older, m.newer = was.markAt(max(s.Previous-RecentSpan, was.Since)), was.markAt(max(s.Previous, was.Since))
	case s.Previous-m.newer.at >= RecentSpan:
		m.older, m.newer = m.newer, was.markAt(s.Previous)
	}
	if s.Now-m.newer.at >= RecentSpan {
		m.older = m.newer
	}
	m.changed = s.Now
	s.marks[t.ID] = m
}

func (s *Store) dropStaleMarks() {
	maps.DeleteFunc(s.marks, func(_ uint64, m marks) bool { return s.Now-m.changed > RecentSpan })
}
