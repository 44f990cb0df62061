package store

import (
	"slices"

	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Snapshot sends chunks that bring a new store to the present state of s, so
// that the updates which s has yet to get can follow them. History is left out.
func (s *Store) Snapshot(send func(*pb.Update) error) error {
	c := chunker{send: send, store: s, chunk: &pb.Update{Target: s.Target}}
	for _, text := range s.strings[1:] {
		u := c.room(len(text))
		u.Strings = append(u.Strings, text)
	}
	for _, f := range s.frameIDs {
		u := c.room(0)
		u.Frames = append(u.Frames, f)
	}
	ids := make(map[*symbol.Frame]uint32, len(s.frames))
	for id, f := range s.frames {
		ids[f] = uint32(id)
	}
	for _, stack := range s.stacks[1:] {
		msg := &pb.Stack{}
		for _, f := range stack {
			msg.Frames = append(msg.Frames, ids[f])
		}
		u := c.room(4 * len(stack))
		u.Stacks = append(u.Stacks, msg)
	}
	for _, g := range s.Groups[1 : s.groups+1] {
		u := c.room(8 << 10)
		u.Groups = append(u.Groups, g.Group)
		if g.Stats != nil {
			u.GroupStats = append(u.GroupStats, g.Stats)
		}
	}
	for _, site := range s.Sites[1 : s.sites+1] {
		u := c.room(2 << 10)
		u.Sites = append(u.Sites, site.defined)
		if site.Stats != nil {
			u.SiteStats = append(u.SiteStats, site.Stats)
		}
	}
	for t := range s.Tasks() {
		msg := t.proto(s.Extras(t))
		u := c.room(len(msg.GetFields()) + 160*len(msg.GetNotes()))
		u.Tasks = append(u.Tasks, msg)
	}
	last := c.room(64 * len(s.Episodes))
	last.Episodes, last.Runtime, last.Overflow = slices.Clip(s.Episodes), s.Runtime, s.Overflow
	c.flush(false)
	return c.err
}

func (t *Task) proto(x Extras) *pb.Task {
	msg := &pb.Task{
		Id: t.ID, Group: t.Group, State: t.State.Proto(), SinceNs: int64(t.Since), Counters: t.counters.Proto(),
		PollPartial: t.PollPartial, StartSeen: t.StartSeen, Stack: t.Stack, Site: t.Site, HotStack: t.HotStack,
		Parent: t.Parent, ParentGroup: t.ParentGroup, SpawnStack: t.SpawnStack, WakeSource: t.WakeSource(), Waker: t.Waker,
		ExcusedNs: int64(t.excused), Excused: t.Excused, Wakers: int64(t.Wakers),
		Worker: x.Worker, Job: x.Job, Fields: x.Fields, Notes: x.Notes, Span: x.Span,
	}
	if t.Polling {
		msg.PollNs = new(int64(t.poll))
	}
	return msg
}

const (
	chunkSize = 512 << 10
	// itemSize is more than any message takes, text and lists aside.
	itemSize = 160
)

type chunker struct {
	send  func(*pb.Update) error
	store *Store
	chunk *pb.Update
	size  int
	err   error
}

// room returns a chunk with room for an item, and for more bytes besides.
func (c *chunker) room(more int) *pb.Update {
	if c.size += itemSize + more; c.size > chunkSize {
		c.flush(true)
		c.size = itemSize + more
	}
	return c.chunk
}

func (c *chunker) flush(more bool) {
	s, u := c.store, c.chunk
	u.More, u.ElapsedNs, u.ObservedNs, u.ResumedNs, u.Notice = more, int64(s.Elapsed), int64(s.Now), int64(s.Resumed), s.Notice
	u.EpochUnixNs = s.Epoch
	if c.chunk = new(pb.Update); c.err == nil {
		c.err = c.send(u)
	}
}

// Size estimates the memory that a clone of s takes, in bytes.
func (s *Store) Size() int {
	const perTask, perMark, perGroup, perSite = 220, 220, (200*groupSamples + 40*groupMoments) / 2, 400
	return perTask*len(s.slots) + perTask/2*len(s.extras) + perMark*len(s.marks) + perGroup*len(s.Groups) + perSite*len(s.Sites) + 256<<10
}
