package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func taskPage(id uint64) page {
	return &document{name: "Task " + taskID(id), task: id, about: func(v *view) subject { return v.aboutTask(v.Task(id)) }, write: func(s *sheet) {
		t := s.Task(id)
		if t == nil {
			s.lines(styled("This task has ended. Its figures are in the totals of its group. Esc goes back.", dim))
			return
		}
		details := s.Details
		if details.GetTaskId() != id {
			details = nil
		}
		s.taskSummary(t)
		s.notes(s.Extras(t).Notes)
		s.taskWakes(t, details)
		s.episodes(t)
		s.taskHistograms(t, details)
		if t.HotStack != 0 {
			s.stack("Where this poll is seen most", s.Stack(t.HotStack))
		} else {
			s.stack("Stack", s.Stack(t.Stack))
		}
		s.stack("Started at", s.Stack(t.SpawnStack))
	}}
}

func (s *sheet) taskSummary(t *store.Task) {
	g, c := s.Group(t.Group), t.Counters(s.Now)
	s.field(g.KindName(), s.name(t.Group))
	s.link(func() page { return groupTasksPage(g) })
	state := styled(t.State.String(), stateStyles[t.State])
	if poll := t.Poll(s.Now); t.Polling && poll >= measure.LongPoll {
		// The tracer preempts it for each update, so the time in its state says little.
		state = state.add(", "+format.AtLeast(t.PollPartial, format.Duration(poll))+" into a poll", plain)
	} else if t.State != measure.Done {
		state = state.add(" for "+timeInState(s.view, t), plain)
	}
	if wait := s.WaitsOn(t); wait != "" {
		state = state.add(" on "+wait, plain)
	}
	s.field("state", state.add("  "+s.Location(t).Place(), dim))
	for _, w := range warn.Active(s.Warnings) {
		if w.Group == t.Group {
			s.field("warning", styled(w.Message, alarm).add("  "+w.Evidence, plain))
			s.link(func() page { return warningPage(w) })
		}
	}
	extras := s.Extras(t)
	s.paragraph("fields", extras.Fields)
	if span := extras.Span; span != nil {
		s.paragraph("span", fmt.Sprintf("%s in trace %x", span.GetName(), span.GetTraceId()))
	}
	s.paragraph("executor", g.GetExecutor())
	s.related("worker", extras.Worker)
	s.related("running", extras.Job)
	if t.Parent != 0 {
		s.field("started by", styled("task "+taskID(t.Parent)+" ", plain).join(s.name(t.ParentGroup)))
		s.linkToTask(t.Parent, t.ParentGroup)
	} else if !t.StartSeen && isGo(s.view) {
		s.field("started by", styled("not seen: it is older than the trace", dim))
	}

	s.field("total", styled(age(s.view, t), plain).fit(8).join(shareBar(&c, min(s.width-labelWidth-8, 48))))
	for state, name := range [...]string{measure.Running: "busy", measure.Scheduled: "sched", measure.Idle: "idle", measure.Syscall: "syscall"} {
		if isTokio(s.view) && measure.State(state) == measure.Syscall {
			break
		}
		s.field(name, styled(format.Duration(c.Time[state]), plain).fit(8).
			add(stateGlyphs[state]+" ", stateStyles[state]).add(format.Percent(format.Share(c.Time[state], c.Total())), plain))
	}
	polls, wakes := format.Count(c.Polls), fmt.Sprintf("%s, %s of them self-wakes", format.Count(c.Wakes), format.Count(c.SelfWakes))
	if isTokio(s.view) {
		wakes += "; " + format.Plural(int64(t.Wakers), "waker") + " now"
	} else {
		polls += fmt.Sprintf(", %s long, the longest %s", format.Count(c.LongPolls), format.Duration(c.LongestPoll))
	}
	s.field("polls", styled(polls, plain))
	s.field("wakes", styled(wakes, plain))
}

func (s *sheet) related(label string, id uint64) {
	if other := s.Task(id); other != nil {
		s.field(label, styled("task "+taskID(id)+" ", plain).join(s.name(other.Group)))
		s.linkToTask(id, other.Group)
	}
}

func (s *sheet) notes(notes []*pb.Note) {
	if len(notes) > 0 {
		s.heading("From runtime/trace")
	}
	for _, n := range notes {
		at := time.Duration(n.GetAtNs())
		l := ago(s.Now-at).
			add(enumWord(n.GetKind(), "NOTE_KIND_")+" ", dim).add(n.GetName(), bold)
		switch {
		case n.GetKind() == pb.NoteKind_NOTE_KIND_LOG:
			l = l.add(" "+n.GetValue(), plain)
		case n.GetEndNs() != 0:
			l = l.add(" took "+format.Duration(time.Duration(n.GetEndNs())-at), plain)
		default:
			l = l.add(" not seen to end", plain)
		}
		s.indented(l)
	}
}

func enumWord(value fmt.Stringer, prefix string) string {
	return strings.ToLower(strings.TrimPrefix(value.String(), prefix))
}

// linkToTask leads to a task, or to its group if it has ended by then.
func (s *sheet) linkToTask(task uint64, group uint32) {
	if g := s.Group(group); s.Task(task) != nil {
		s.link(func() page { return taskPage(task) })
	} else if g.ID != 0 {
		s.link(func() page { return groupTasksPage(g) })
	}
}

func (s *sheet) taskWakes(t *store.Task, details *pb.TaskDetails) {
	switch {
	case len(details.GetWakers()) > 0:
		s.wakers("Woken by", details.GetWakers(), false)
	case t.WakeSource() != pb.WakeSource_WAKE_SOURCE_UNSPECIFIED:
		last := &pb.Waker{Source: t.WakeSource(), Task: t.Waker}
		if waker := s.Task(t.Waker); waker != nil {
			last.Group = waker.Group
		}
		s.wakers("Last woken by", []*pb.Waker{last}, false)
	}
	s.wakers("Wakes", details.GetWoken(), false)
}

func (s *sheet) wakers(heading string, wakers []*pb.Waker, held bool) {
	if len(wakers) > 0 {
		s.heading(heading)
	}
	for _, w := range wakers {
		l := blanks(2)
		if w.GetCount() > 0 {
			l = styled(format.Count(w.GetCount())+"× ", plain).alignRight(9)
		}
		l = l.add(s.wakerName(w), plain).add("  "+s.Stack(w.GetStack()).Location().Place(), dim)
		if held {
			l = l.add("  kept them waiting "+format.Duration(time.Duration(w.GetHeldNs())), plain)
		}
		s.lines(l)
		s.linkToTask(w.GetTask(), w.GetGroup())
	}
}

func (v *view) wakerName(w *pb.Waker) string {
	if w.GetSource() == pb.WakeSource_WAKE_SOURCE_TASK {
		return cmp.Or(v.Group(w.GetGroup()).GetName(), "task "+taskID(w.GetTask()))
	}
	return "(" + enumWord(w.GetSource(), "WAKE_SOURCE_") + ")"
}

// episodes lists the latest long polls and waits of t, each with who caused it.
func (s *sheet) episodes(t *store.Task) {
	const most = 5
	var latest []*pb.Episode
	for _, e := range s.Episodes {
		if e.GetTask() == t.ID && e.GetKind() != pb.EpisodeKind_EPISODE_KIND_COMPUTE {
			latest = append(latest, e)
		}
	}
	slices.SortFunc(latest, func(a, b *pb.Episode) int { return cmp.Compare(b.GetEndNs(), a.GetEndNs()) })
	if len(latest) > 0 {
		s.heading("Long polls and waits")
	}
	for _, e := range latest[:min(len(latest), most)] {
		l := ago(s.Now-time.Duration(e.GetEndNs())).add(s.Describe(e), plain)
		if e.GetCauseGroup() == 0 {
			s.indented(l)
			continue
		}
		verb := " released it"
		if e.GetKind() == pb.EpisodeKind_EPISODE_KIND_SCHEDULED {
			verb = " ran instead"
		}
		s.indented(l.add("; ", plain).join(s.name(e.GetCauseGroup())).add(verb, plain).add("  "+s.Stack(e.GetCauseStack()).Location().Place(), dim))
		s.linkToTask(0, e.GetCauseGroup())
	}
}

func ago(d time.Duration) line { return styled(format.Duration(d)+" ago", dim).fit(labelWidth) }

// taskHistograms falls back to those of the group, since a task's own are
// gathered only while it is looked at.
func (s *sheet) taskHistograms(t *store.Task, details *pb.TaskDetails) {
	stats := s.Group(t.Group).Stats
	polls, waits, scope := stats.GetPollTimes(), stats.GetSchedTimes(), "whole group"
	if details.GetPollTimes() != nil || details.GetSchedTimes() != nil {
		polls, waits = details.GetPollTimes(), details.GetSchedTimes()
		scope = "this task, last " + format.Duration(s.Now-time.Duration(details.GetFromNs()))
	}
	if polls == nil && waits == nil && isTokio(s.view) {
		return // tokio has none for groups, and a recording has none for tasks
	}
	const sideBySide = 130
	width := min(s.width-2, sideBySide/2-4)
	left := append([]line{styled("Poll times", bold).add(" ("+scope+")", dim)}, histogram(measure.HistogramOf(polls), width)...)
	right := append([]line{styled("Scheduling delays", bold).add(" ("+scope+")", dim)}, histogram(measure.HistogramOf(waits), width)...)
	s.lines(nil)
	if s.width < sideBySide {
		s.lines(left...)
		s.lines(nil)
		s.lines(right...)
		return
	}
	rows := max(len(left), len(right))
	left, right = append(left, make([]line, rows-len(left))...), append(right, make([]line, rows-len(right))...)
	for i := range rows {
		s.lines(left[i].fit(sideBySide / 2).join(right[i]))
	}
}
