package store

import (
	"cmp"
	"time"

	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Site is one kind of wait, at one line, by the tasks of one group.
type Site struct {
	ID, Group uint32
	Wait      pb.Wait
	Stack     symbol.Stack
	Location  *symbol.Frame
	Stats     *pb.SiteStats
	defined   *pb.Site
	// past is kept only for locks, since only they are judged over time.
	past []SiteSample
}

// SiteSample is a site's totals at one time, or their change over a span.
type SiteSample struct {
	// At is the time, or the length of the span.
	At     time.Duration
	Waits  int64
	Waited time.Duration
}

// Totals returns the site's figures, with the waits in progress.
func (s *Site) Totals(now time.Duration) SiteSample {
	since := max(now-time.Duration(s.Stats.GetAtNs()), 0)
	return SiteSample{now, s.Stats.GetWaits(), time.Duration(s.Stats.GetWaitNs()) + time.Duration(s.Stats.GetWaiters())*since}
}

// Recent returns the change at a lock over at least span, or over as much of it as is known.
func (s *Site) Recent(now, span time.Duration) SiteSample {
	if len(s.past) == 0 {
		return SiteSample{}
	}
	from, to := before(s.past, now-span, func(s *SiteSample) time.Duration { return s.At }), s.Totals(now)
	return SiteSample{now - from.At, to.Waits - from.Waits, to.Waited - from.Waited}
}

// Longest returns how long the task that has waited longest has been seen to.
func (s *Site) Longest(now time.Duration) time.Duration {
	if s.Stats.GetWaiters() == 0 {
		return 0
	}
	return max(now-time.Duration(s.Stats.GetOldestSinceNs()), 0)
}

// Name says what is waited on here.
func (s *Site) Name() string { return cmp.Or(s.defined.GetResource(), symbol.WaitName(s.Wait)) }

// Strands reports whether a task has waited here for at least limit, while the waits that
// do end are far shorter. It is then not in a slow queue: it waits for something else.
func (s *Site) Strands(now, limit time.Duration) bool {
	longest := s.Longest(now)
	return longest >= limit && time.Duration(s.Stats.GetLongestEndedNs()) < longest/4
}
