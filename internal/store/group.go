package store

import (
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Group is a set of tasks that do the same work.
type Group struct {
	*pb.Group
	ID       uint32
	Location *symbol.Frame
	// Stats is nil until the group has had a member.
	Stats *pb.GroupStats
	// Sites lists where its members have waited.
	Sites []uint32
	past  []GroupSample
	// Moments has its times at each of the latest updates, for a timeline.
	Moments []Moment
}

// Moment is a group's time in each state, in all, as of At.
type Moment struct {
	At   time.Duration
	Time [measure.Done]time.Duration
}

// GroupSample is a group's totals at one time, or their change over a span.
type GroupSample struct {
	// At is the time, or the length of the span.
	At time.Duration
	measure.Counters
	Live, Spawned, Exited int64
	Spins                 int64
	SpinTime, Assist      time.Duration
	// These are for jobs and polled tasks. Queued is also a channel's length.
	Queued, Active, Started, Finished int64
	QueueTime                         time.Duration
}

// IsApp reports whether g is the application's, not the runtime's or our own.
func (g *Group) IsApp() bool { return g.ID != 0 && g.GetOwner() == pb.Owner_OWNER_UNSPECIFIED }

// IsUsed reports whether g has anything to show. A group that its members
// only passed through, on the way to a better one, does not.
func (g *Group) IsUsed() bool {
	c := measure.CountersOf(g.Stats.GetCounters())
	return g.Census().Live() > 0 || g.Stats.GetExited() > 0 || c.Total() > 0
}

// KindName is the word for the kind of g's tasks.
func (g *Group) KindName() string { return kindNames[g.GetKind()] }

var kindNames = map[pb.Kind]string{
	pb.Kind_KIND_GOROUTINE: "goroutine", pb.Kind_KIND_JOB: "job", pb.Kind_KIND_POLLED: "polled", pb.Kind_KIND_TOKIO: "tokio",
	pb.Kind_KIND_CHANNEL: "channel",
}

// Census counts g's live members.
func (g *Group) Census() measure.Census {
	return measure.Census{g.Stats.GetRunning(), g.Stats.GetScheduled(), g.Stats.GetIdle(), g.Stats.GetSyscall()}
}

// Totals returns g's figures, with the stretches in progress.
func (g *Group) Totals(now time.Duration) GroupSample {
	census, stats := g.Census(), g.Stats
	sample := GroupSample{
		At: now, Counters: measure.CountersOf(stats.GetCounters()),
		Live: census.Live(), Spawned: stats.GetSpawned(), Exited: stats.GetExited(),
		Spins: stats.GetSpins(), SpinTime: time.Duration(stats.GetSpinNs()), Assist: time.Duration(stats.GetAssistNs()),
	}
	work := stats.GetWork()
	sample.Queued, sample.Active = work.GetQueued()+stats.GetChannel().GetLength(), work.GetActive()
	sample.Started, sample.Finished, sample.QueueTime = work.GetStarted(), work.GetFinished(), time.Duration(work.GetQueueNs())
	for state, n := range census {
		sample.Time[state] += time.Duration(n) * max(now-time.Duration(stats.GetAtNs()), 0)
	}
	return sample
}

// Past returns g's totals at about each second of the last minutes, oldest first.
func (g *Group) Past() []GroupSample { return g.past }

// Recent returns the change in g over at least span, or over as much of it as is known.
func (g *Group) Recent(now, span time.Duration) GroupSample {
	if len(g.past) == 0 {
		return GroupSample{}
	}
	return g.Totals(now).Since(g.Before(now - span))
}

// Before returns the last of g's past totals by t, or else the first. There must be some.
func (g *Group) Before(t time.Duration) *GroupSample {
	return before(g.past, t, func(s *GroupSample) time.Duration { return s.At })
}

// Since returns the change from an earlier sample.
func (s GroupSample) Since(earlier *GroupSample) GroupSample {
	s.Sub(&earlier.Counters)
	s.At -= earlier.At
	s.addTimes(earlier, -1)
	return s
}

// Merge adds the figures of another group, from the same time.
func (s *GroupSample) Merge(other *GroupSample) {
	s.Add(&other.Counters)
	s.At = max(s.At, other.At)
	s.addTimes(other, 1)
}

func (s *GroupSample) addTimes(other *GroupSample, sign int64) {
	s.Live += sign * other.Live
	s.Spawned += sign * other.Spawned
	s.Exited += sign * other.Exited
	s.Spins += sign * other.Spins
	s.SpinTime += time.Duration(sign) * other.SpinTime
	s.Assist += time.Duration(sign) * other.Assist
	s.Queued += sign * other.Queued
	s.Active += sign * other.Active
	s.Started += sign * other.Started
	s.Finished += sign * other.Finished
	s.QueueTime += time.Duration(sign) * other.QueueTime
}

// PerSecond turns a count in a change into a rate.
func (s GroupSample) PerSecond(count int64) float64 {
	if s.At <= 0 {
		return 0
	}
	return max(float64(count)/s.At.Seconds(), 0)
}

// CPU returns the number of processors that a change in a group kept busy.
func (s GroupSample) CPU() float64 {
	if s.At <= 0 {
		return 0
	}
	return max(float64(s.Time[measure.Running])/float64(s.At), 0)
}
