package fold

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/profile"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const (
	// suspectAfter is how long a goroutine waits before a leak profile is worth its cost.
	suspectAfter = 3 * time.Second
	// collectionPerMegabyte is roughly what marking a heap takes.
	collectionPerMegabyte = time.Millisecond
	// maxProfiled bounds the memory that a goroutine profile takes in the host.
	maxProfiled = 20_000
	// maxBareDepth allows a function with no frame some inlined calls. A deeper stack is of another kind.
	maxBareDepth = 5
)

// WantedProfile returns the name of a profile to fetch for [Fold.SetProfile],
// or "". heapBytes is the size of the process's heap, or 0 if that is unknown.
func (f *Fold) WantedProfile(hasLeakProfile bool, heapBytes uint64) string {
	if f.Goroutines() <= maxProfiled && f.goroutineSchedule.Due(f.now, f.blind, 0) {
		return profile.Goroutines
	}
	var suspects int64
	for _, s := range f.sites.all {
		if s.waiters > 0 && s.mayLeak() && f.now-s.oldestSince >= suspectAfter {
			suspects += s.waiters
		}
	}
	cost := time.Duration(max(heapBytes, f.decoder.Totals.HeapLive)>>20) * collectionPerMegabyte
	if hasLeakProfile && f.leakSchedule.Due(f.now, suspects, cost) {
		return profile.Leaks
	}
	return ""
}

// SetProfile takes in a profile. Viewers learn of it with the next generation.
func (f *Fold) SetProfile(name string, records []profile.Record) {
	if name == profile.Leaks {
		f.markLeaks(records)
	} else {
		f.findBareFunctions(records)
	}
}

// mayLeak reports whether the profile could prove anything about the waiters at s.
func (s *site) mayLeak() bool {
	return s.group != nil && s.group.owner == pb.Owner_OWNER_UNSPECIFIED &&
		(symbol.IsLock(s.wait) || s.wait >= pb.Wait_WAIT_WAITGROUP && s.wait <= pb.Wait_WAIT_SELECT)
}

func (f *Fold) markLeaks(records []profile.Record) {
	leaks, found, keys := map[string]int64{}, map[*site]int64{}, map[*stack]string{}
	for _, r := range records {
		leaks[profile.Key(r.Stack)] += r.Count
	}
	for _, t := range f.tasks.From(1) {
		if t.site == nil || !t.site.mayLeak() {
			continue
		}
		key, known := keys[t.stack]
		if !known {
			_, symbols := f.stacks.expand(t.stack)
			key = profile.Key(symbols)
			keys[t.stack] = key
		}
		if key != "" && leaks[key] > 0 {
			leaks[key]--
			found[t.site]++
		}
	}
	for _, s := range f.sites.all {
		if s.leaked != found[s] {
			s.leaked, s.version = found[s], f.version+1
		}
	}
}

// isBlind reports whether t keeps being preempted with no stack. The tracer
// loses all of it when a goroutine's own function needs no frame, as a bare loop does not.
func (t *task) isBlind() bool {
	return t.has(provisional) && t.extra != nil && t.extra.pollStart != 0 && t.extra.samples.hottest() == nil
}

// bareFunctions are those that a profile has, and that the trace has never shown a goroutine in.
type bareFunctions struct {
	stackOf map[*group]*stack
	// unclaimed have more goroutines than were seen to start in them.
	unclaimed []*stack
}

func (f *Fold) findBareFunctions(records []profile.Record) {
	stackOf := map[*group]*stack{}
	var unclaimed []*stack
	for _, r := range records {
		root := r.Stack[len(r.Stack)-1]
		if g := f.groups.byKey[groupKey{identity: root.Function, kind: pb.Kind_KIND_GOROUTINE}]; g != nil && g.shown ||
			strings.HasPrefix(root.Function, grpcTransport) || // a viewer's own connection, which may have yet to run
			root.Code < symbol.Library || root.Launches() || r.Stack.Wait() != pb.Wait_WAIT_UNSPECIFIED || len(r.Stack) > maxBareDepth {
			continue
		}
		s := f.profiledStack(r.Stack)
		if stackOf[s.group] == nil && r.Count > s.group.census.Live() {
			unclaimed = append(unclaimed, s)
		}
		// The function's first line says least, and may only be a goroutine that has yet to run.
		if other := stackOf[s.group]; other == nil || s.location.Line > other.location.Line {
			stackOf[s.group] = s
		}
	}
	f.bare = bareFunctions{stackOf, unclaimed}
}

// placeBlind gives a blind goroutine the stack from the last profile, or counts it.
func (f *Fold) placeBlind(t *task) {
	s := f.bare.stackOf[t.group]
	if t.group == f.groups.unknown && len(f.bare.unclaimed) > 0 {
		s = f.bare.stackOf[f.bare.unclaimed[0].group]
		f.move(t, f.oneOf(f.bare.unclaimed))
		t.flags |= provisional
	}
	if s == nil {
		f.blind++
		return
	}
	// The compiler gives the jump of an empty loop line 1, so then the entry is the better clue.
	if s.location.Line > 1 || t.stack.location == nil {
		t.stack = s
	}
	t.version = f.version
	t.extra.samples.add(t.stack)
}

// oneOf is the group for goroutines that a profile, having no ids, cannot tell apart.
func (f *Fold) oneOf(stacks []*stack) *group {
	if len(stacks) == 1 {
		return stacks[0].group
	}
	var names []string
	for _, s := range stacks[:min(len(stacks), 4)] {
		names = append(names, s.group.name)
	}
	slices.Sort(names)
	name := strings.Join(names, " or ")
	return f.groups.get(groupKey{identity: name, kind: pb.Kind_KIND_GOROUTINE}, name, stacks[0].locationID)
}

func (f *Fold) profiledStack(frames symbol.Stack) *stack {
	t := &f.stacks
	t.scratchKey = append(t.scratchKey[:0], interruptedMark)
	for _, fr := range frames {
		t.scratchKey = binary.LittleEndian.AppendUint32(t.scratchKey, t.frame(t.text([]byte(fr.Function)), t.text([]byte(fr.File)), fr.Line).id)
	}
	return f.stackOfKey(0)
}
