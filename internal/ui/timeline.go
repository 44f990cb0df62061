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
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const (
	minTimelineSpan = 100 * time.Millisecond
	maxTimelineSpan = 32 * time.Second
	laneLabel       = 11
)

// timeline is a page with a lane for each state of a task, or of a group.
type timeline struct {
	group uint32
	task  uint64
	span  time.Duration
	// end is the time at the right edge, unless that follows now.
	end, now time.Duration
	panned   bool
}

func (*timeline) title() string      { return "Timeline" }
func (*timeline) open(*view) page    { return nil }
func (*timeline) click(_, _ int)     {}
func (t *timeline) inspects() uint64 { return t.task }

func (t *timeline) status() line { return styled(format.Duration(t.span)+" wide", dim) }

func (t *timeline) zoom(factor float64) {
	t.span = min(max(time.Duration(float64(t.span)*factor), minTimelineSpan), maxTimelineSpan)
}

func (t *timeline) move(by int) {
	t.end = max(t.end+t.span/4*time.Duration(min(max(by, -1000), 1000)), t.now-maxTimelineSpan, min(t.span, t.now))
	t.panned = t.end < t.now
}

// moments returns the task's own if there are any, and otherwise its group's.
func (t *timeline) moments(v *view) (moments []store.Moment, scope line) {
	name, d := v.name(t.group), v.Details
	if t.task == 0 {
		return v.Group(t.group).Moments, name.add("  the tasks in each state, on average between updates", dim)
	}
	name = styled("task "+taskID(t.task)+" ", plain).join(name)
	if d.GetTaskId() != t.task || len(d.GetTimeline()) == 0 {
		return v.Group(t.group).Moments, name.add("  lanes are its whole group's", dim)
	}
	step, sum := time.Duration(d.GetTimelineStepNs()), store.Moment{At: time.Duration(d.GetTimelineStartNs())}
	moments = append(moments, sum)
	for shares := range slices.Chunk(d.GetTimeline(), len(sum.Time)) {
		for state, share := range shares {
			sum.Time[state] += step * time.Duration(share) / 255
		}
		sum.At += step
		moments = append(moments, sum)
	}
	return moments, name.add("  since it was opened", dim)
}

// axis maps times to the cells of a lane.
type axis struct {
	start, cell time.Duration
	cells       int
}

// each visits the cells that a stretch of time touches, with how much of each it covers.
func (a axis) each(from, to time.Duration, visit func(cell int, covered time.Duration)) {
	if to < a.start {
		return
	}
	for i := max((from-a.start)/a.cell, 0); i < time.Duration(a.cells) && a.start+i*a.cell <= to; i++ {
		left := a.start + i*a.cell
		visit(int(i), min(to, left+a.cell)-max(from, left))
	}
}

func (t *timeline) render(v *view, width, _ int) []line {
	if t.now = v.Now; !t.panned {
		t.end = v.Now
	}
	cells := max(width-laneLabel-7, 1)
	a := axis{t.end - t.span, t.span / time.Duration(cells), cells}
	moments, scope := t.moments(v)
	lines := []line{scope.fit(width), nil}
	for _, state := range []measure.State{measure.Running, measure.Scheduled, measure.Syscall, measure.Idle} {
		if state != measure.Syscall || isGo(v) {
			lines = append(lines, stateLane(a, moments, state))
		}
	}

	marks, shown := []rune(strings.Repeat(" ", cells)), []*pb.Episode{}
	for _, e := range v.Episodes {
		end := time.Duration(e.GetEndNs())
		start := end - time.Duration(e.GetEndElapsedNs()-e.GetStartElapsedNs())
		if mark := episodeMarks[e.GetKind()]; mark != 0 && e.GetGroup() == t.group && (t.task == 0 || e.GetTask() == t.task) && end > a.start && start < t.end {
			a.each(start, end, func(cell int, _ time.Duration) { marks[cell] = mark })
			shown = append(shown, e)
		}
	}
	lines = append(lines, styled("episodes", plain).fit(laneLabel).add(string(marks), alarm))
	if isGo(v) {
		marks = []rune(strings.Repeat(" ", cells))
		for _, p := range v.Pauses {
			a.each(time.Duration(p.GetStartNs()), time.Duration(p.GetStartNs()+p.GetLengthNs()), func(cell int, _ time.Duration) { marks[cell] = '│' })
		}
		lines = append(lines, styled("GC pauses", plain).fit(laneLabel).add(string(marks), notice))
	}
	right := "now"
	if t.panned {
		right = "-" + format.Duration(v.Now-t.end)
	}
	lines = append(lines, blanks(laneLabel).join(spread(styled("-"+format.Duration(v.Now-a.start), dim), styled(right, dim), cells)),
		nil, styled("P long poll  S waiting for a processor  Q for a worker  L lock  C call", dim))

	slices.SortStableFunc(shown, func(a, b *pb.Episode) int { return cmp.Compare(b.GetLengthNs(), a.GetLengthNs()) })
	if len(shown) > 0 {
		lines = append(lines, nil, styled("Episodes, the longest first", bold))
	}
	for _, e := range shown[:min(len(shown), 50)] {
		lines = append(lines, ago(v.Now-time.Duration(e.GetEndNs())).add(fmt.Sprint("task ", taskID(e.GetTask()), " ", v.Describe(e)), plain).fit(width))
	}
	return lines
}

var episodeMarks = map[pb.EpisodeKind]rune{
	pb.EpisodeKind_EPISODE_KIND_POLL: 'P', pb.EpisodeKind_EPISODE_KIND_SCHEDULED: 'S', pb.EpisodeKind_EPISODE_KIND_QUEUE: 'Q',
	pb.EpisodeKind_EPISODE_KIND_LOCK: 'L', pb.EpisodeKind_EPISODE_KIND_SYSCALL: 'C',
}

// stateLane is as high as one task, or as the most that were in the state. A cell
// that was not observed is shaded. The figure after it is its peak.
func stateLane(a axis, moments []store.Moment, state measure.State) line {
	spent, seen := make([]float64, a.cells), make([]time.Duration, a.cells)
	for i := 1; i < len(moments); i++ {
		before, after := &moments[i-1], &moments[i]
		tasks := format.Share(after.Time[state]-before.Time[state], after.At-before.At)
		a.each(before.At, after.At, func(cell int, covered time.Duration) {
			spent[cell] += tasks * float64(covered)
			seen[cell] += covered
		})
	}
	for i := range spent {
		spent[i] /= float64(max(seen[i], 1))
	}
	peak := slices.Max(spent)
	lane := styled(state.String(), plain).fit(laneLabel)
	for i, tasks := range spent {
		if seen[i] <= 0 {
			lane = lane.add("░", dim)
		} else {
			lane = lane.add(string(level(tasks/max(peak, 1))), stateStyles[state])
		}
	}
	return lane.add(" "+format.Rate(peak), dim)
}
