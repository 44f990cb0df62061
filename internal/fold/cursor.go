package fold

import (
	"slices"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"google.golang.org/protobuf/proto"
)

// These keep a chunk to a few hundred kilobytes. Its worst case, with every
// histogram and table at its cap, stays under 2 MiB.
const (
	tasksPerChunk      = 2048
	taskWeight         = 128 // bytes, as a task with no text is at most
	statsPerChunk      = 128
	exitsPerChunk      = 1 << 15
	definitionsByteCap = 256 << 10
)

// Cursor is one viewer's place in a fold. It holds no queue: however far
// behind the viewer is, its next update is made from the present state.
type Cursor struct {
	// SkipDormant leaves out the goroutines that have no name and have not run, for a viewer with no use for them.
	SkipDormant bool

	fold *Fold
	// version is the fold's when the last update began. 0 calls for a snapshot.
	version uint32
	// How many of each list the viewer has been sent.
	defined                           definitions
	exits, finished, episodes, pauses int

	// The update in progress: chunks ready to go, and then the tasks from nextSlot on.
	inProgress bool
	clock      *pb.Update
	since      uint32
	ready      []*pb.Update
	nextSlot   uint32
}

type definitions struct{ strings, frames, stacks, groups, sites int }

// NewCursor returns a cursor whose first update is a snapshot.
func (f *Fold) NewCursor() *Cursor { return &Cursor{fold: f} }

// Next returns the next chunk. If that does not have More set, the update is
// whole, and the call after begins another. The fold may move on between chunks.
func (c *Cursor) Next() *pb.Update {
	var target *pb.Target
	if !c.inProgress {
		target = c.begin()
	}
	if len(c.ready) == 0 {
		c.ready = append(c.ready, &pb.Update{})
	}
	if len(c.ready) == 1 && c.nextSlot != 0 && len(c.ready[0].Tasks) < tasksPerChunk {
		c.addTasks(c.ready[0])
	}

	// Definitions go ahead of whatever refers to them, in chunks of their own if many.
	chunk := &pb.Update{}
	if c.define(chunk) {
		body := c.ready[0]
		body.Strings, body.Frames, body.Stacks = chunk.Strings, chunk.Frames, chunk.Stacks
		body.Groups, body.Sites = chunk.Groups, chunk.Sites
		chunk, c.ready[0], c.ready = body, nil, c.ready[1:]
	}
	c.inProgress = len(c.ready) > 0 || c.nextSlot != 0
	chunk.Target, chunk.More = target, c.inProgress
	proto.Merge(chunk, c.clock)
	return chunk
}

// begin makes the parts of an update that must agree with each other. It
// returns the target if the update is a snapshot.
func (c *Cursor) begin() (target *pb.Target) {
	f := c.fold
	if c.version == 0 || c.exits < f.ended.forgotten {
		target = proto.CloneOf(f.target)
		*c = Cursor{SkipDormant: c.SkipDormant, fold: f, exits: f.ended.forgotten + len(f.ended.exits)}
	}
	c.since, c.version, c.nextSlot = c.version, f.version, 1
	c.clock = &pb.Update{
		ElapsedNs: int64(f.now + f.lost + f.paused), ObservedNs: int64(f.now), ResumedNs: int64(f.resumed), Notice: f.notice,
		EpochUnixNs: f.epoch,
	}
	if c.since == f.version {
		c.nextSlot = 0
		return target
	}

	for ids := range slices.Chunk(f.ended.exits[c.exits-f.ended.forgotten:], exitsPerChunk) {
		chunk := c.chunkWhere(func(u *pb.Update) bool { return len(u.Exited) == 0 })
		chunk.Exited = slices.Clone(ids)
		c.exits += len(ids)
	}
	hasRoom := func(u *pb.Update) bool { return len(u.GroupStats)+len(u.SiteStats) < statsPerChunk }
	for _, g := range f.groups.all {
		if g.version > c.since {
			chunk := c.chunkWhere(hasRoom)
			chunk.GroupStats = append(chunk.GroupStats, f.groupProto(g))
		}
	}
	for _, s := range f.sites.all {
		if s.version > c.since {
			chunk := c.chunkWhere(hasRoom)
			chunk.SiteStats = append(chunk.SiteStats, f.siteProto(s))
		}
	}
	chunk := c.chunkWhere(hasRoom)
	for _, t := range f.ended.finished.from(c.finished) {
		chunk.Tasks = append(chunk.Tasks, f.finishedProto(t))
	}
	for number, e := range f.notable.kept.from(c.episodes) {
		chunk.Episodes = append(chunk.Episodes, f.episodeProto(number, e))
	}
	c.finished, c.episodes = f.ended.finished.added, f.notable.kept.added
	chunk.Runtime, c.pauses = f.runtimeProto(c.pauses), f.process.latestPauses.added
	chunk.Overflow = &pb.Overflow{
		Stacks: f.stacks.overflow, Groups: f.groups.overflow, Sites: f.sites.overflow, Episodes: f.notable.overflow,
		Tasks: f.jobs.overflow + f.jobs.forgotten,
	}
	return target
}

// chunkWhere returns the last chunk if it suits, or else a new one.
func (c *Cursor) chunkWhere(suits func(*pb.Update) bool) *pb.Update {
	if len(c.ready) == 0 || !suits(c.ready[len(c.ready)-1]) {
		c.ready = append(c.ready, &pb.Update{})
	}
	return c.ready[len(c.ready)-1]
}

// firstJobSlot is where a cursor's count of slots goes on from goroutines to jobs.
const firstJobSlot = 1 << 31

func (c *Cursor) addTasks(chunk *pb.Update) {
	f, room := c.fold, tasksPerChunk-len(chunk.Tasks)
	add := func(msg *pb.Task) {
		chunk.Tasks = append(chunk.Tasks, msg)
		room -= 1 + len(msg.GetFields())/taskWeight + 2*len(msg.GetNotes()) + len(msg.GetSpan().GetName())/(taskWeight/2)
	}
	for slot, t := range f.tasks.From(c.nextSlot) {
		if c.nextSlot = slot; room <= 0 {
			return
		}
		if t.id != 0 && t.version > c.since && (!c.SkipDormant || t.Polls > 0 || t.has(pinned)) {
			add(f.taskProto(t))
		}
	}
	for slot, j := range f.jobs.slots.From(max(c.nextSlot, firstJobSlot) - firstJobSlot) {
		if c.nextSlot = firstJobSlot + slot; room <= 0 {
			return
		}
		if j.id != 0 && j.version > c.since {
			add(f.jobProto(j))
		}
	}
	c.nextSlot = 0
}

// define adds what the viewer has not been sent, and reports whether it all fitted.
func (c *Cursor) define(chunk *pb.Update) bool {
	f, sent, room := c.fold, &c.defined, definitionsByteCap
	for _, s := range f.sites.all[sent.sites:] {
		f.stacks.publish(s.stack)
	}
	for ; room > 0 && sent.strings < len(f.stacks.texts); sent.strings++ {
		value := f.stacks.texts[sent.strings].value
		chunk.Strings = append(chunk.Strings, value)
		room -= len(value) + 4
	}
	for ; room > 0 && sent.frames < len(f.stacks.frames); sent.frames++ {
		key := f.stacks.frames[sent.frames].key
		chunk.Frames = append(chunk.Frames, &pb.Frame{Function: key.function, File: key.file, Line: key.line})
		room -= 16
	}
	for ; room > 0 && sent.stacks < len(f.stacks.published); sent.stacks++ {
		frames, _ := f.stacks.expand(f.stacks.published[sent.stacks])
		msg := &pb.Stack{Frames: make([]uint32, len(frames))}
		for i, fr := range frames {
			msg.Frames[i] = fr.id
		}
		chunk.Stacks = append(chunk.Stacks, msg)
		room -= 3*len(frames) + 6
	}
	for ; room > 0 && sent.groups < len(f.groups.all); sent.groups++ {
		g := f.groups.all[sent.groups]
		chunk.Groups = append(chunk.Groups, &pb.Group{
			Name: g.name, Kind: g.kind, Owner: g.owner,
			Executor: g.label.Executor, Blocking: g.label.Blocking, Named: g.label.Name != "",
		})
		room -= len(g.name) + len(g.label.Executor) + 16
	}
	for ; room > 0 && sent.sites < len(f.sites.all); sent.sites++ {
		s := f.sites.all[sent.sites]
		chunk.Sites = append(chunk.Sites, &pb.Site{Wait: s.wait, Group: s.group.number(), Stack: s.stack.id})
		room -= 16
	}
	return room > 0
}
