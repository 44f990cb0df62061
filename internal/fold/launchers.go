package fold

import (
	"strings"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// maxLearned caps the launchers found in a program, since each costs a pass over all stacks.
const maxLearned = 128

// truncatedAt is the depth from which a stack may have lost its outer frames.
const truncatedAt = decode.MaxFrames - 4

// role is what a frame does for the calls inside it.
type role uint8

const (
	ordinary role = iota
	// knownLauncher is any line of a function that is known by name to run another.
	knownLauncher
	// dispatcher is a line that has been seen to run whatever it is handed.
	dispatcher
)

// launchers finds the helpers that a program starts its goroutines through.
type launchers struct {
	// functions holds those with a dispatcher line.
	functions map[string]bool
	// firstCalls holds what each outermost line was first seen to call.
	firstCalls map[*frame]call
}

type call struct {
	callee  string
	witness uint64
}

func (l *launchers) init() {
	l.functions, l.firstCalls = map[string]bool{}, map[*frame]call{}
}

func (l *launchers) includes(fr *frame) bool {
	return fr.role == knownLauncher || l.functions[fr.Function]
}

// workFrame returns the index of the outermost frame that is not running another.
func workFrame(frames []*frame) int {
	i := len(frames) - 1
	for i > 0 && frames[i].role != ordinary && (frames[i-1].role == knownLauncher || !frames[i-1].IsPlumbing()) {
		i--
	}
	return i
}

// learn looks for a new launcher in a new stack, and reports whether it found one.
func (l *launchers) learn(frames []*frame, interrupted bool, witness uint64) (found bool) {
	for len(frames) < truncatedAt && len(l.functions) < maxLearned {
		i := workFrame(frames)
		// The caller of an interrupted function may be missing, so that a plain call seems to vary.
		if i == 0 || interrupted && !symbol.IsClosure(frames[i].Function) || !l.dispatches(frames[i], frames[:i], witness) {
			break
		}
		frames[i].role, l.functions[frames[i].Function], found = dispatcher, true, true
	}
	return found
}

// dispatches reports whether caller is calling a function that it was handed.
func (l *launchers) dispatches(caller *frame, inner []*frame, witness uint64) bool {
	callee := inner[len(inner)-1]
	if caller.role != ordinary || caller.Code < symbol.Library || callee.Code < symbol.Library {
		return false
	}
	closure, outer := symbol.IsClosure(caller.Function), symbol.Outer(caller.Function)
	for _, fr := range inner {
		// Its own closure further in is a loop body or a callback: the work is its own.
		if symbol.Outer(fr.Function) == outer && strings.HasPrefix(fr.Function, caller.Function) {
			return false
		}
	}
	if closure && symbol.IsClosure(callee.Function) && symbol.Outer(callee.Function) != outer {
		return true
	}
	first, seen := l.firstCalls[caller]
	if !seen {
		l.firstCalls[caller] = call{callee.Function, witness}
		return false
	}
	// One goroutine calling several things is an event loop, and a named
	// function calling one method of several types is using an interface.
	return first.callee != callee.Function && first.witness != witness &&
		(closure || symbol.IsClosure(callee.Function) || symbol.Method(first.callee) != symbol.Method(callee.Function))
}

// assign works out the group that s shows.
func (f *Fold) assign(s *stack) {
	frames, symbols := f.stacks.expand(s)
	if len(frames) == 0 || len(frames) >= truncatedAt {
		return
	}
	// A job has a group of its own, so it does not decide its worker's.
	frames = frames[s.workerFrom:]
	work := frames[workFrame(frames)]
	s.launched = work != frames[len(frames)-1]
	s.inLauncher = f.groups.includes(work)
	s.awaitsJob = s.inLauncher && s.wrapping.Depth == 0 &&
		(s.wait == pb.Wait_WAIT_CHAN_RECEIVE || s.wait == pb.Wait_WAIT_SELECT || s.wait == pb.Wait_WAIT_COND)
	key := groupKey{identity: work.Function, kind: pb.Kind_KIND_GOROUTINE}
	switch {
	case work.Code == symbol.Runtime && !s.inLauncher, work.Function == "os/signal.loop":
		key.owner = pb.Owner_OWNER_RUNTIME
	case symbols.IsOwn():
		key.owner = pb.Owner_OWNER_GOCONSOLE
	}
	if s.group = f.groups.byKey[key]; s.group == nil {
		s.group = f.groups.get(key, symbol.Short(work.Function), work.id)
	}
	s.groupID, s.group.vague = s.group.id, s.inLauncher
}

// reassignAll corrects the groups of stacks and tasks for a launcher just found.
func (f *Fold) reassignAll() {
	for _, s := range f.stacks.byKey {
		f.assign(s)
		s.lineage = nil
	}
	f.stacks.none.lineage = nil
	clear(f.groups.lineages)
	for _, t := range f.tasks.From(1) {
		if t.id == 0 || t.has(pinned) || !f.groups.functions[t.group.identity] {
			continue
		}
		if f.stacks.byKey[t.stack.key] != t.stack {
			f.assign(t.stack)
		}
		if t.stack.group != nil && !t.stack.inLauncher {
			f.move(t, t.stack.group)
		} else if !t.stack.awaitsJob {
			t.flags, t.settled = t.flags|provisional, unknownID
		}
	}
}
