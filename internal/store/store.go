// Package store holds a viewer's copy of a process, built from updates.
//
// It trusts nothing in them: an id that was never defined reads as none.
package store

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// maxEpisodes is the number of the latest episodes kept.
const maxEpisodes = 2048

// Store is not safe for concurrent use. The messages in it are never changed,
// so clones share them.
type Store struct {
	Target *pb.Target
	// Now is on the observed clock, as all times are unless they say otherwise.
	Now, Elapsed time.Duration
	// Previous is what Now was before the last update, and Resumed when the last gap ended.
	Previous, Resumed time.Duration
	// Epoch is the Unix time in nanoseconds at which Elapsed was 0, or 0 if that is unknown.
	Epoch int64
	// Advance is how far the last update moved Elapsed on.
	Advance  time.Duration
	Notice   string
	Runtime  *pb.Runtime
	Overflow *pb.Overflow
	// Updates counts the whole updates of this session.
	Updates int

	// Groups and Sites are indexed by id. The first of each is blank.
	Groups []Group
	Sites  []Site
	// Episodes are in the order received.
	Episodes []*pb.Episode
	// Pauses are the collector's latest, oldest first.
	Pauses []*pb.Pause
	// History has a sample of the whole process for about each second.
	History []Sample

	dictionary
	taskTable
	newEpisodes int
	// schedMax is since the last sample.
	schedMax time.Duration
	// partial is set between the chunks of an update.
	partial bool
}

// New returns a store that awaits a snapshot.
func New() *Store {
	s := new(Store)
	s.reset()
	return s
}

func (s *Store) reset() {
	*s = Store{Groups: make([]Group, 1), Sites: make([]Site, 1)}
	s.dictionary.reset()
	s.taskTable.reset()
}

// Apply takes in one chunk. The store is ready to be judged if Whole.
func (s *Store) Apply(u *pb.Update) error {
	if u.GetTarget() != nil {
		s.beginSnapshot(u.GetTarget())
	} else if s.Target == nil {
		return errors.New("the stream does not start with a snapshot")
	}
	if !s.partial {
		s.Previous, s.Advance, s.changed, s.newEpisodes = s.Now, 0, s.changed[:0], 0
	}
	s.partial = u.GetMore()
	s.Now = max(s.Now, time.Duration(u.GetObservedNs()))
	elapsed := max(s.Elapsed, s.Now, time.Duration(u.GetElapsedNs()))
	s.Advance, s.Elapsed = s.Advance+elapsed-s.Elapsed, elapsed
	s.Epoch = cmp.Or(u.GetEpochUnixNs(), s.Epoch, s.Target.GetStartUnixNs())
	s.Resumed, s.Notice = time.Duration(u.GetResumedNs()), u.GetNotice()

	if err := s.define(u); err != nil {
		return err
	}
	for _, id := range u.GetExited() {
		s.remove(id)
	}
	for _, t := range u.GetTasks() {
		if err := s.put(t); err != nil {
			return err
		}
	}
	for _, stats := range u.GetGroupStats() {
		if g := s.Group(stats.GetGroup()); g.ID != 0 {
			g.Stats, g.Location = stats, *entry(s.frames, stats.GetLocation())
		}
	}
	for _, stats := range u.GetSiteStats() {
		if site := s.Site(stats.GetSite()); site.ID != 0 {
			site.Stats = stats
		}
	}
	s.addEpisodes(u.GetEpisodes())
	if u.GetRuntime() != nil {
		s.Runtime, s.Overflow = u.GetRuntime(), u.GetOverflow()
		for _, pause := range s.Runtime.GetPauses() {
			s.Pauses = appendLatest(s.Pauses, pause, maxEpisodes)
		}
	}
	if s.Whole() {
		s.Updates++
		s.noteMoments()
		s.sample()
		s.dropStaleMarks()
	}
	return nil
}

// Whole reports whether the last chunk applied was the last of its update.
func (s *Store) Whole() bool { return s.Target != nil && !s.partial }

// beginSnapshot keeps the history if the snapshot continues the same session,
// whose groups and sites then have the same ids as before.
func (s *Store) beginSnapshot(target *pb.Target) {
	if s.Target == nil || target.GetSession() != s.Target.GetSession() {
		s.reset()
	}
	s.dictionary.reset()
	s.taskTable.reset()
	s.Target, s.partial = target, false
}

func (s *Store) addEpisodes(episodes []*pb.Episode) {
	for _, e := range episodes {
		if n := len(s.Episodes); n == 0 || e.GetSequence() > s.Episodes[n-1].GetSequence() {
			s.Episodes = append(s.Episodes, e)
			s.newEpisodes++
		}
	}
	s.Episodes = s.Episodes[max(0, len(s.Episodes)-maxEpisodes):]
}

// NewEpisodes returns those that came with the last update.
func (s *Store) NewEpisodes() []*pb.Episode {
	return s.Episodes[max(0, len(s.Episodes)-s.newEpisodes):]
}

// Census counts the live tasks of the groups that keep accepts.
func (s *Store) Census(keep func(*Group) bool) (total measure.Census) {
	for i := range s.Groups {
		if g := &s.Groups[i]; keep(g) {
			total.Add(g.Census())
		}
	}
	return total
}

// Clone returns a copy that later updates to s leave alone.
func (s *Store) Clone() *Store {
	c := *s
	c.Groups, c.Sites = slices.Clone(s.Groups), slices.Clone(s.Sites)
	for i := range c.Groups {
		g := &c.Groups[i]
		g.past, g.Sites, g.Moments = slices.Clip(g.past), slices.Clip(g.Sites), slices.Clip(g.Moments)
	}
	for i := range c.Sites {
		c.Sites[i].past = slices.Clip(c.Sites[i].past)
	}
	c.Episodes, c.History, c.Pauses = slices.Clip(s.Episodes), slices.Clip(s.History), slices.Clip(s.Pauses)
	c.strings, c.frames, c.stacks = slices.Clip(s.strings), slices.Clip(s.frames), slices.Clip(s.stacks)
	c.frameIDs = slices.Clip(s.frameIDs)
	c.tasks, c.slots, c.polling = s.tasks.Clone(), maps.Clone(s.slots), maps.Clone(s.polling)
	c.marks, c.extras = maps.Clone(s.marks), maps.Clone(s.extras)
	c.free, c.finished, c.changed = slices.Clone(s.free), slices.Clone(s.finished), slices.Clone(s.changed)
	return &c
}
