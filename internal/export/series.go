package export

import (
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"go.opentelemetry.io/otel/attribute"
)

// maxGroups caps the groups that have metrics of their own. The rest are summed as otherGroups.
const (
	maxGroups   = 200
	otherGroups = "(other)"
)

// groupSeries is the figures of the groups that have one set of attributes.
type groupSeries struct {
	attributes attribute.Set
	hasWork    bool
	// Counts only go up, through corrections to groups and restarts of tracing.
	counts                            [numCounts]int64
	census                            measure.Census
	queued                            int64
	pollTimes, schedTimes, queueTimes measure.Histogram
}

// The indexes of groupSeries.counts.
const (
	busyNs = iota
	schedNs
	polls
	selfWakes
	longPolls
	spawned
	finished
	numCounts
)

// progress is how much of one group is in its series already.
type progress struct {
	*groupSeries
	counted [numCounts]int64
	stats   *pb.GroupStats
}

type series struct {
	groups  map[attribute.Distinct]*groupSeries
	byGroup map[uint32]*progress
	active  map[warn.Kind]int64
	start   time.Time

	elapsed, observed time.Duration
	// unsent counts what the target did not send one by one.
	unsentTasks, unsentEpisodes int64
	// These are of the present session.
	lastElapsed, lastObserved time.Duration
	lastOverflow              int64
}

func newSeries() series {
	return series{groups: map[attribute.Distinct]*groupSeries{}, byGroup: map[uint32]*progress{}, active: map[warn.Kind]int64{}, start: time.Now()}
}

func (m *series) newSession() {
	clear(m.byGroup)
	m.lastElapsed, m.lastObserved, m.lastOverflow = 0, 0, 0
}

func (m *series) update(s *store.Store, warnings []warn.Warning) {
	m.elapsed, m.observed = m.elapsed+s.Elapsed-m.lastElapsed, m.observed+s.Now-m.lastObserved
	m.unsentEpisodes += max(s.Overflow.GetEpisodes()-m.lastOverflow, 0)
	m.lastElapsed, m.lastObserved, m.lastOverflow = s.Elapsed, s.Now, s.Overflow.GetEpisodes()
	clear(m.active)
	for _, w := range warn.Active(warnings) {
		m.active[w.Kind]++
	}
	for _, g := range m.groups {
		g.census, g.queued = measure.Census{}, 0
	}
	var ended int64
	for i := range s.Groups {
		g := &s.Groups[i]
		if !g.IsApp() || m.byGroup[g.ID] == nil && !g.IsUsed() {
			continue
		}
		if m.byGroup[g.ID] == nil {
			m.byGroup[g.ID] = &progress{groupSeries: m.seriesOf(g)}
		}
		if p := m.byGroup[g.ID]; isSelected(g) {
			ended += g.Stats.GetExited() - p.stats.GetExited()
		}
		m.byGroup[g.ID].catchUp(g, s.Now)
	}
	for t := range s.Changed() {
		if t.State == measure.Done && isSelected(s.Group(t.Group)) {
			ended--
		}
	}
	m.unsentTasks += max(ended, 0)
}

func (m *series) seriesOf(g *store.Group) *groupSeries {
	set := attribute.NewSet(groupAttributes(g)...)
	if m.groups[set.Equivalent()] == nil && len(m.groups) >= maxGroups {
		set = attribute.NewSet(attribute.String("goconsole.group", otherGroups), attribute.String("goconsole.task.kind", g.KindName()))
	}
	if m.groups[set.Equivalent()] == nil {
		m.groups[set.Equivalent()] = &groupSeries{attributes: set, hasWork: g.Stats.GetWork() != nil}
	}
	return m.groups[set.Equivalent()]
}

func (p *progress) catchUp(g *store.Group, now time.Duration) {
	total := g.Totals(now)
	for i, n := range [numCounts]int64{
		busyNs: int64(total.Time[measure.Running]), schedNs: int64(total.Time[measure.Scheduled]), polls: total.Polls,
		selfWakes: total.SelfWakes, longPolls: total.LongPolls, spawned: total.Spawned, finished: total.Finished,
	} {
		if n > p.counted[i] {
			p.counts[i], p.counted[i] = p.counts[i]+n-p.counted[i], n
		}
	}
	p.census.Add(g.Census())
	p.queued += total.Queued
	if p.stats == g.Stats {
		return
	}
	addChange := func(to *measure.Histogram, now, before *pb.Histogram) {
		change := measure.HistogramOf(now)
		change.Sub(measure.HistogramOf(before))
		to.Merge(change)
	}
	addChange(&p.pollTimes, g.Stats.GetPollTimes(), p.stats.GetPollTimes())
	addChange(&p.schedTimes, g.Stats.GetSchedTimes(), p.stats.GetSchedTimes())
	addChange(&p.queueTimes, g.Stats.GetWork().GetQueueTimes(), p.stats.GetWork().GetQueueTimes())
	p.stats = g.Stats
}
