package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/warn"
)

// header is what stands above every page.
func header(v *view, width int) []line {
	target := styled(v.Source.Name, bold)
	if v.Target != nil {
		target = styled(v.Target.GetProgram(), bold)
		if pid := v.Target.GetPid(); pid != 0 {
			target = target.add(fmt.Sprint("  pid ", pid), dim)
		}
		target = target.add("  "+v.Target.GetGoVersion(), dim)
	}
	link := linkStatus(v)
	if v.Recording != "" {
		link = styled("REC  ", alarm).join(link)
	}
	if v.Now > 0 {
		observed := dim
		if v.Now < v.Elapsed {
			observed = notice
		}
		link = link.add("  "+format.Duration(v.Elapsed), plain).add("  observed "+format.Observed(v.Now, v.Elapsed), observed)
	}
	lines := []line{spread(target, link, width), censusLine(v)}
	if bar := positionBar(v, width); bar != nil {
		lines = append(lines, bar)
	}
	if v.Err != nil {
		lines = append(lines, wrap(v.Err.Error(), width, alarm)...)
	} else if v.Notice != "" {
		lines = append(lines, wrap(v.Notice, width, notice)...)
	}
	return lines
}

// spread puts two lines at the two edges. The left one gives way.
func spread(left, right line, width int) line {
	return left.fit(max(width-right.width()-1, 0)).add(" ", plain).join(right)
}

func linkStatus(v *view) line {
	switch {
	case v.Paused:
		return styled("PAUSED", notice.Bold(true))
	case !v.Following:
		return styled("playing "+format.Rate(v.Speed)+"×", notice.Bold(true))
	case v.Link == session.Connecting:
		return styled("connecting…", notice)
	case v.Link == session.Reconnecting:
		return styled("disconnected, retrying…", alarm)
	case v.Link == session.Ended:
		return styled("ended", bold)
	case v.Source.Live:
		return styled("● live", good)
	default:
		return styled("reading…", notice)
	}
}

// positionBar shows how much of a file has been read, or where the view is in time.
func positionBar(v *view, width int) line {
	var share float64
	var words string
	switch {
	case v.Source.Progress != nil && v.Link != session.Ended:
		share = v.Source.Progress()
		words = "read " + format.Percent(share)
	case !v.Following:
		share = format.Share(v.At-v.First, v.Last-v.First)
		words = format.Duration(v.Last-v.At) + " before the latest  [ ] seek  } latest"
	case !v.Source.Live && v.Link == session.Ended:
		share, words = 1, "Space plays  [ ] seek  n next warning"
	default:
		return nil
	}
	room := max(width-len(words)-1, 0)
	done := min(max(int(share*float64(room)), 0), room)
	return styled(strings.Repeat("█", done), accent).add(strings.Repeat("░", room-done)+" "+words, dim)
}

func censusLine(v *view) line {
	if v.Now == 0 {
		return nil
	}
	census := v.Census(v.lists)
	l := styled(format.Plural(census.Live(), "task")+":", plain)
	for state, n := range census {
		if isTokio(v) && measure.State(state) == measure.Syscall {
			break
		}
		l = l.add(" "+stateGlyphs[state], stateStyles[state]).add(fmt.Sprintf(" %s %s ", format.Count(n), measure.State(state)), plain)
	}
	if n := v.Overflow.GetEvents(); n > 0 {
		l = l.add(" "+format.Plural(n, "event")+" dropped", notice)
	}
	var overflowed []string
	for name, n := range map[string]int64{"groups": v.Overflow.GetGroups(), "sites": v.Overflow.GetSites(), "stacks": v.Overflow.GetStacks(), "jobs or names": v.Overflow.GetTasks()} {
		if n > 0 {
			overflowed = append(overflowed, name)
		}
	}
	if slices.Sort(overflowed); len(overflowed) > 0 {
		l = l.add(" too many "+strings.Join(overflowed, ", "), notice)
	}
	return l
}

// minDetail is the least room in which the start of a sentence is worth showing.
const minDetail = 24

func warningStrip(v *view, width, room int) (lines []line) {
	active := warn.Active(v.Warnings)
	if len(active) == 0 && v.Now > 0 {
		l := styled("No warnings.", good)
		if cleared := len(v.Warnings); cleared > 0 {
			l = l.add(fmt.Sprintf(" %d cleared.", cleared), dim)
		}
		return []line{l}
	}
	for i, w := range active {
		if i == room-1 && len(active) > room {
			return append(lines, styled(fmt.Sprintf("! and %d more warnings: press w", len(active)-i), alarm))
		}
		what, where := styled("! "+w.Message, alarm), styled("  "+w.Name, bold).add("  "+w.Location.Place(), accent)
		if what.width()+where.width() > width {
			what = styled("! "+string(w.Kind), alarm) // where it is matters more than the wording
		}
		l := what.join(where)
		if width-l.width() >= minDetail {
			l = l.add("  "+cmp.Or(w.Cause, w.Evidence), dim)
		}
		lines = append(lines, l.fit(width))
	}
	return lines
}
