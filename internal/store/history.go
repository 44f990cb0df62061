package store

import (
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const (
	// sampleEvery is a little under a second, so that updates a second apart are all sampled.
	sampleEvery    = 900 * time.Millisecond
	processSamples = 300
	groupSamples   = 90
	siteSamples    = 30
	groupMoments   = 150
	// youngSession is the age up to which a first update is taken to cover all of its session.
	youngSession = 2 * time.Second
)

// Sample is the whole process at one time.
type Sample struct {
	At      time.Duration
	Runtime *pb.Runtime
	// Census and Totals are over all goroutines, the runtime's included.
	Census measure.Census
	Totals GroupSample
	// SchedMax is the longest wait for a processor since the sample before.
	SchedMax time.Duration
}

func (s *Store) noteMoments() {
	for i := range s.Groups {
		g := &s.Groups[i]
		if g.Stats == nil || s.Now == s.Previous {
			continue
		}
		if len(g.Moments) == 0 && (s.Previous > 0 || s.Now <= youngSession) && !s.Target.GetTokio() {
			g.Moments = append(g.Moments, Moment{At: s.Previous})
		}
		g.Moments = appendLatest(g.Moments, Moment{s.Now, g.Totals(s.Now).Time}, groupMoments)
	}
}

func (s *Store) sample() {
	s.schedMax = max(s.schedMax, time.Duration(s.Runtime.GetSchedMaxNs()))
	first := len(s.History) == 0
	if s.Now == 0 || !first && s.Now-s.History[len(s.History)-1].At < sampleEvery {
		return
	}
	// What is new now had nothing at the sample before, or at the start of a
	// session that we have seen all of.
	origin, hasOrigin := time.Duration(0), s.Now <= youngSession
	if !first {
		origin, hasOrigin = s.History[len(s.History)-1].At, true
	}
	all := Sample{At: s.Now, Runtime: s.Runtime, SchedMax: s.schedMax}
	for i := range s.Groups {
		g := &s.Groups[i]
		if g.Stats == nil {
			continue
		}
		total := g.Totals(s.Now)
		// Tokio may tell of old tasks late, with the totals of their whole lives.
		if len(g.past) == 0 && hasOrigin && !s.Target.GetTokio() {
			// Members whose start was not seen were there all along.
			g.past = append(g.past, GroupSample{At: origin, Live: total.Live + total.Exited - total.Spawned})
		}
		g.past = appendLatest(g.past, total, groupSamples)
		if kind := g.GetKind(); kind == pb.Kind_KIND_GOROUTINE || kind == pb.Kind_KIND_TOKIO {
			all.Census.Add(g.Census())
			all.Totals.Merge(&total)
		}
	}
	for i := range s.Sites {
		if site := &s.Sites[i]; symbol.IsLock(site.Wait) {
			if len(site.past) == 0 && hasOrigin {
				site.past = append(site.past, SiteSample{At: origin})
			}
			site.past = appendLatest(site.past, site.Totals(s.Now), siteSamples)
		}
	}
	s.History, s.schedMax = appendLatest(s.History, all, processSamples), 0
}

// appendLatest never overwrites an element, so a clone of the store can share the list.
func appendLatest[T any](list []T, item T, limit int) []T {
	return append(list[max(0, len(list)+1-limit):], item)
}

// before returns the last sample at or before t, or else the first.
// Samples are about a second apart, so a guess touches less memory than a search.
func before[T any](samples []T, t time.Duration, at func(*T) time.Duration) *T {
	last := len(samples) - 1
	i := last - int(min(max((at(&samples[last])-t)/time.Second, 0), time.Duration(last)))
	for i > 0 && at(&samples[i]) > t {
		i--
	}
	for i < last && at(&samples[i]) < t && at(&samples[i+1]) <= t {
		i++
	}
	return &samples[i]
}
