package fold

import (
	"time"

	"github.com/goconsole/goconsole/internal/measure"
)

const (
	timelineStep  = 5 * time.Millisecond
	timelineSteps = 2000
)

// timeline is the time that one task spent in each state, in each of the latest steps.
type timeline struct {
	// It is filled up to at, since when the task has been in state.
	at    time.Duration
	state measure.State
	steps [timelineSteps][measure.Done]int32
}

// traceTimeline catches up with t's last change of state, if it is being inspected.
func (t *task) traceTimeline() {
	if t.has(inspected) {
		line := &t.extra.details.timeline
		line.advance(t.since)
		line.state = t.state
	}
}

func (l *timeline) advance(to time.Duration) {
	if span := timelineSteps * timelineStep; to-l.at > span {
		l.at = (to - span).Truncate(timelineStep)
	}
	for l.at < to && l.state != measure.Done {
		step := &l.steps[l.at/timelineStep%timelineSteps]
		if l.at%timelineStep == 0 {
			clear(step[:])
		}
		end := min(to, l.at.Truncate(timelineStep)+timelineStep)
		step[l.state] += int32(end - l.at)
		l.at = end
	}
}

// encode returns the whole steps from the given time on. Any time at all in a state shows.
func (l *timeline) encode(from time.Duration) (start time.Duration, shares []byte) {
	end := l.at / timelineStep
	first := max((from+timelineStep-1)/timelineStep, end-timelineSteps+1)
	for i := first; i < end; i++ {
		for _, spent := range l.steps[i%timelineSteps] {
			shares = append(shares, byte((time.Duration(spent)*255+timelineStep-1)/timelineStep))
		}
	}
	return first * timelineStep, shares
}
