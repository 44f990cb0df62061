package store

import (
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// channelLife is how long a channel is listed after its last sample.
const channelLife = 4 * time.Second

// Executor is the groups of jobs and polled tasks under one name, or one watched channel.
type Executor struct {
	Name   string
	Groups []*Group
}

// Executors lists them in the order first seen, with the channels among them.
// The list is valid until the next Apply.
func (s *Store) Executors() (all []Executor) {
	byName := map[string]int{}
	for i := range s.Groups {
		g := &s.Groups[i]
		if channel := g.Stats.GetChannel(); channel != nil && s.Now-time.Duration(channel.GetSampledNs()) < channelLife {
			all = append(all, Executor{g.GetName(), []*Group{g}})
		}
		if g.Stats.GetWork() == nil {
			continue
		}
		at, known := byName[g.GetExecutor()]
		if !known {
			at, all = len(all), append(all, Executor{Name: g.GetExecutor()})
			byName[g.GetExecutor()] = at
		}
		all[at].Groups = append(all[at].Groups, g)
	}
	return all
}

// Channel returns the latest sample if e is a channel, or nil.
func (e Executor) Channel() *pb.ChannelStats { return e.Groups[0].Stats.GetChannel() }

// Totals sums the totals of e's groups.
func (e Executor) Totals(now time.Duration) (sum GroupSample) {
	for _, g := range e.Groups {
		sum.Merge(new(g.Totals(now)))
	}
	return sum
}

// Recent sums the changes in e's groups.
func (e Executor) Recent(now, span time.Duration) (sum GroupSample) {
	for _, g := range e.Groups {
		sum.Merge(new(g.Recent(now, span)))
	}
	return sum
}

// Past sums the last n samples of e's groups, which were all taken at the same times.
func (e Executor) Past(n int) (sums []GroupSample) {
	for _, g := range e.Groups {
		for age := range min(n, len(g.past)) {
			if age == len(sums) {
				sums = append(sums, GroupSample{})
			}
			sums[age].Merge(&g.past[len(g.past)-1-age])
		}
	}
	slices.Reverse(sums)
	return sums
}

// Work sums the outcomes and times of e's groups.
func (e Executor) Work() *pb.WorkStats {
	sum := new(pb.WorkStats)
	var queueTimes, runTimes measure.Histogram
	for _, g := range e.Groups {
		work := g.Stats.GetWork()
		sum.Started += work.GetStarted()
		sum.Finished += work.GetFinished()
		sum.Failed += work.GetFailed()
		sum.Cancelled += work.GetCancelled()
		sum.Panicked += work.GetPanicked()
		sum.Dropped += work.GetDropped()
		queueTimes.Add(work.GetQueueTimes())
		runTimes.Add(work.GetRunTimes())
	}
	sum.QueueTimes, sum.RunTimes = queueTimes.Proto(), runTimes.Proto()
	return sum
}
