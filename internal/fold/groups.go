package fold

import (
	"time"

	"github.com/goconsole/goconsole/internal/annotate"
	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// maxGroups caps the groups. Tasks of any further ones share the overflow group.
const maxGroups = 2048

// unknownID is that of the first group, which no stack is in.
const unknownID = 1

type groupKey struct {
	// identity is a function's full name, or a name made up for the group.
	identity string
	kind     pb.Kind
	owner    pb.Owner
	// label is that of a group that the program named.
	label annotate.Label
}

type group struct {
	groupKey
	id       uint32
	version  uint32
	name     string
	location uint32 // a frame
	// vague: it does not say what its members are doing.
	vague bool
	// shown: a goroutine has shown a stack in it, and has not only been started in it.
	shown bool

	// departed is what must be added to the live members' counters to give the
	// group's: those of members that left, less what members brought with them.
	departed       measure.Counters
	departedSpawns int64
	exited         int64
	origins        []origin

	spins     int64
	spinTime  time.Duration
	spinStack *stack
	// assist has had the start of each assist in progress taken off.
	assist      time.Duration
	assistStack *stack

	// work is for jobs and polled tasks, and channel for watched channels.
	work    *workStats
	channel *pb.ChannelStats

	// held is scratch space for episodeLog.holder.
	held time.Duration

	// As of the last seal.
	total     measure.Counters
	census    measure.Census
	spawned   int64
	assisting int64

	pollTimes, schedTimes measure.Histogram
}

type groupTable struct {
	byKey map[groupKey]*group
	all   []*group
	// unknown holds the goroutines that have not shown a stack.
	unknown  *group
	overflow int64

	launchers
	lineages map[lineageKey]*lineage
	// ownWriters lists the goroutines newly found to write to viewers.
	ownWriters []uint64
}

func (t *groupTable) init() {
	t.byKey, t.lineages = map[groupKey]*group{}, map[lineageKey]*lineage{}
	t.launchers.init()
	const name = "(no stack seen)"
	t.unknown = t.get(groupKey{identity: name, kind: pb.Kind_KIND_GOROUTINE}, name, 0)
	t.unknown.vague = true
}

func (t *groupTable) get(key groupKey, name string, location uint32) *group {
	if g := t.byKey[key]; g != nil {
		return g
	}
	if len(t.all) >= maxGroups {
		t.overflow++
		key.identity, name, location = annotate.Overflow, annotate.Overflow, 0
		if key.label.Name = ""; key.label.Executor != "" {
			key.label.Executor = annotate.Overflow
		}
		if g := t.byKey[key]; g != nil {
			return g
		}
	}
	g := &group{groupKey: key, id: uint32(len(t.all) + 1), name: name, location: location}
	t.byKey[key], t.all = g, append(t.all, g)
	return g
}

// own returns the twin of g for goroutines that work for goconsole.
func (t *groupTable) own(g *group) *group {
	if g.owner == pb.Owner_OWNER_RUNTIME {
		return g
	}
	return t.get(groupKey{identity: g.identity, kind: g.kind, owner: pb.Owner_OWNER_GOCONSOLE}, g.name, g.location)
}

// number is g's id, or 0 for no group.
func (g *group) number() uint32 {
	if g == nil {
		return 0
	}
	return g.id
}

func (g *group) addSpin(poll time.Duration, s *stack) {
	g.spins++
	g.spinTime += poll
	g.spinStack = s
}

// see notes that t is at a stack, and moves it to the group that the stack shows.
func (f *Fold) see(t *task, s *stack) {
	if s.groupID == t.settled {
		t.stack = s
	} else {
		f.seeNewWork(t, s)
	}
}

// seeAt is see for events that are not worth two lines to have it inlined.
func (f *Fold) seeAt(t *task, id decode.StackID) *stack {
	s := f.stack(id, t.id)
	f.see(t, s)
	return s
}

func (f *Fold) seeNewWork(t *task, s *stack) {
	if s == &f.stacks.none {
		return
	}
	f.regroup(t, s)
	t.stack = s
	if s.group != nil && !t.has(provisional) && (s.group == t.group || t.has(pinned)) {
		t.settled = s.groupID
	}
}

func (f *Fold) regroup(t *task, s *stack) {
	switch {
	case s.group == nil:
	case s.group.owner == pb.Owner_OWNER_GOCONSOLE && !t.has(pinned):
		f.claim(t, s.group)
	case s.interrupted() && !s.inLauncher:
		// It is believed only if there is nothing better, or of a worker that goes from job to job.
		if !t.group.vague && (!s.launched || !t.has(wandered)) {
			return
		}
		guess := t.flags & provisional
		f.follow(t, s.group)
		t.flags |= guess
	case !s.inLauncher || t.group == f.groups.unknown:
		f.follow(t, s.group)
	}
}

// follow moves t to the group of the work that it is now seen doing. Its past
// goes along if its group was a guess, and otherwise stays where it was earned.
func (f *Fold) follow(t *task, to *group) {
	if t.has(pinned) {
		return
	}
	if from := t.group; !t.has(provisional) && from != to {
		// The stretch in progress is what led to the new work, so it goes along.
		t.addTo(&from.departed, &t.Counters, t.since)
		to.departed.Sub(&t.Counters)
		t.flags |= wandered
	}
	f.move(t, to)
}

// addTo adds counters of t to a total of its group.
func (t *task) addTo(total, counters *measure.Counters, now time.Duration) {
	longest := total.LongestPoll
	total.Add(counters)
	if t.has(wandered) {
		// Its longest poll may be from another group. endPoll credits the right one.
		total.LongestPoll = max(longest, t.pollAt(now))
	}
}

// move takes t to another group, with its past.
func (f *Fold) move(t *task, to *group) {
	wasAssisting := t.has(assisting)
	f.setAssisting(t, false)
	t.group.version, t.version = f.version, f.version
	t.group, t.settled = to, unknownID
	if !t.has(working) {
		t.waitsAs = to
	}
	t.flags &^= provisional
	f.setAssisting(t, wasAssisting)
}

func (f *Fold) groupProto(g *group) *pb.GroupStats {
	msg := &pb.GroupStats{
		Group: g.id, AtNs: int64(f.now), Counters: g.total.Proto(),
		Running: g.census[measure.Running], Scheduled: g.census[measure.Scheduled],
		Idle: g.census[measure.Idle], Syscall: g.census[measure.Syscall],
		Spawned: g.spawned, Exited: g.exited, Location: g.location,
		PollTimes: g.pollTimes.Proto(), SchedTimes: g.schedTimes.Proto(),
		Spins: g.spins, SpinNs: int64(g.spinTime), SpinStack: f.stacks.publish(g.spinStack),
		AssistNs: int64(g.assist + f.now*time.Duration(g.assisting)), AssistStack: f.stacks.publish(g.assistStack),
	}
	msg.Work, msg.Channel = g.work.proto(), g.channel
	for _, o := range g.origins {
		if o.live+o.departed > 0 {
			msg.Origins = append(msg.Origins, &pb.Origin{
				ParentGroup: o.parent.number(), Stack: f.stacks.publish(o.spawn), AppStack: f.stacks.publish(o.app),
				Live: o.live, Spawned: o.live + o.departed,
			})
		}
	}
	return msg
}
