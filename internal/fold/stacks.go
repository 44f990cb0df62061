package fold

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Caps on the tables of code. Past them, frames lose their names, and stacks are not sent.
const (
	maxStringBytes = 4 << 20
	maxFrames      = 1 << 16
	// Stacks are capped by their total weight, which is about their size in bytes.
	maxPublishedWeight = 8 << 20
	maxCachedWeight    = 4 << 20
)

type text struct {
	id    uint32
	value string
}

type frame struct {
	symbol.Frame
	id   uint32
	key  frameKey
	role role
}

type frameKey struct{ function, file, line uint32 }

// stack is one distinct stack, with all that is worked out from it once.
type stack struct {
	// group is the work that it shows, or nil if it does not show any.
	group   *group
	groupID uint32
	// site and lineage are the last ones looked up for it.
	site    *site
	lineage *lineage

	// What it waits on if it is blocked, in a system call, or known to be blocked on the network.
	wait, call, network pb.Wait
	// inLauncher: it ends in a launcher's own code, and group is the launcher's.
	inLauncher bool
	// awaitsJob: more than that, it is a pool's worker between two jobs.
	awaitsJob bool
	// launched: group is what a launcher is running.
	launched bool
	imposed  bool
	// inRuntime: the runtime made the innermost call.
	inRuntime bool
	hasApp    bool

	// workerFrom is the index of the first frame outside any job.
	workerFrom int
	wrapping   symbol.Wrapping
	location   *symbol.Frame
	locationID uint32
	// key is interruptedMark or 0, and then the ids of its frames in four bytes each.
	key string
	// id is 0 until a viewer needs the stack. Most are never needed.
	id uint32
}

// interruptedMark stands for the runtime's frames atop a stack that a signal preempted.
const interruptedMark = 1

// interrupted stacks are in doubt: where the innermost function has no frame
// of its own, the tracer misses its caller, which may be the real group.
func (s *stack) interrupted() bool { return s.key[0] == interruptedMark }

func (s *stack) weight() int { return len(s.key) + 160 }

// stackTable gives lasting identities to what each generation numbers afresh.
type stackTable struct {
	// By the ids of the current generation.
	localStacks  []*stack
	localStrings []*text
	localReasons []reason

	none    stack
	empty   text
	unnamed frame

	textByValue map[string]*text
	frameByKey  map[frameKey]*frame
	byKey       map[string]*stack

	// In the order sent to viewers.
	texts     []*text
	frames    []*frame
	published []*stack

	stringBytes, publishedWeight, cachedWeight int
	overflow                                   int64

	scratchKey    []byte
	scratchFrames []*frame
	scratchStack  symbol.Stack
}

func (t *stackTable) init() {
	t.textByValue, t.frameByKey, t.byKey = map[string]*text{}, map[frameKey]*frame{}, map[string]*stack{}
	t.none.call, t.none.network = pb.Wait_WAIT_SYSCALL, pb.Wait_WAIT_NET_READ
	t.unnamed.Code = symbol.Standard
}

func (t *stackTable) begin(d *decode.Decoder) {
	lastString, lastStack := d.HighestIDs()
	t.localStacks = blank(t.localStacks, int(lastStack)+1)
	t.localStrings = blank(t.localStrings, int(lastString)+1)
	t.localReasons = blank(t.localReasons, int(lastString)+1)
	t.localStacks[0] = &t.none
	if t.cachedWeight > maxCachedWeight {
		maps.DeleteFunc(t.byKey, func(_ string, s *stack) bool { return s.id == 0 })
		t.cachedWeight = 0
	}
}

func blank[T any](s []T, size int) []T {
	clear(s)
	return slices.Grow(s[:0], size)[:size]
}

// stack resolves an id of the current generation, as seen on the given goroutine.
func (f *Fold) stack(id decode.StackID, witness uint64) *stack {
	if s := f.stacks.localStacks[id]; s != nil {
		return s
	}
	return f.internStack(id, witness)
}

func (f *Fold) internStack(id decode.StackID, witness uint64) *stack {
	t := &f.stacks
	t.scratchKey = append(t.scratchKey[:0], 0)
	var outermost *frame
	for raw := range f.decoder.Frames(id) {
		if raw.Function == 0 {
			continue // an address that the runtime could not place says nothing, and must not name a group
		}
		switch outermost = f.internFrame(raw); {
		case len(t.scratchKey) == 1 && strings.HasPrefix(outermost.Function, "runtime.asyncPreempt"):
			t.scratchKey[0], outermost = interruptedMark, nil
		case len(t.scratchKey) > 1 || !outermost.IsPreamble():
			t.scratchKey = binary.LittleEndian.AppendUint32(t.scratchKey, outermost.id)
		}
	}
	if len(t.scratchKey) == 1 && outermost != nil {
		t.scratchKey = binary.LittleEndian.AppendUint32(t.scratchKey, outermost.id)
	}
	s := f.stackOfKey(witness)
	if t.localStacks[id] = s; witness != 0 && s.group != nil {
		s.group.shown = true
	}
	return s
}

// stackOfKey returns the stack with the key in scratchKey.
func (f *Fold) stackOfKey(witness uint64) *stack {
	t := &f.stacks
	s := t.byKey[string(t.scratchKey)]
	if len(t.scratchKey) == 1 {
		s = &t.none
	} else if s == nil {
		s = &stack{key: string(t.scratchKey)}
		t.byKey[s.key] = s
		t.cachedWeight += s.weight()
		f.describe(s, witness)
	}
	return s
}

func (f *Fold) describe(s *stack, witness uint64) {
	frames, symbols := f.stacks.expand(s)
	s.wait, s.call, s.imposed, s.location = symbols.Wait(), symbols.Call(), symbols.Imposed(), symbols.Location()
	s.locationID = frames[slices.Index(symbols, s.location)].id
	s.network = symbols.NetworkWait()
	s.hasApp = symbols.AppLocation().Code == symbol.Application
	s.inRuntime = len(frames) > 1 && frames[0].Code == symbol.Runtime && frames[1].Code == symbol.Runtime
	s.wrapping = symbols.Wrapping()
	s.workerFrom = min(s.wrapping.Depth, len(frames)-1)
	if f.groups.learn(frames[s.workerFrom:], s.interrupted(), witness) {
		f.reassignAll()
	}
	f.assign(s)
}

// expand returns the frames of s in two forms, which last until the next call.
func (t *stackTable) expand(s *stack) ([]*frame, symbol.Stack) {
	t.scratchFrames, t.scratchStack = t.scratchFrames[:0], t.scratchStack[:0]
	for i := 1; i < len(s.key); i += 4 {
		fr := &t.unnamed
		if id := binary.LittleEndian.Uint32([]byte(s.key[i : i+4])); id != 0 {
			fr = t.frames[id-1]
		}
		t.scratchFrames, t.scratchStack = append(t.scratchFrames, fr), append(t.scratchStack, &fr.Frame)
	}
	return t.scratchFrames, t.scratchStack
}

func (f *Fold) internFrame(raw decode.Frame) *frame {
	return f.stacks.frame(f.internString(raw.Function), f.internString(raw.File), uint32(raw.Line))
}

func (t *stackTable) frame(function, file *text, line uint32) *frame {
	key := frameKey{function.id, file.id, line}
	if fr := t.frameByKey[key]; fr != nil {
		return fr
	}
	if len(t.frames) == maxFrames {
		t.overflow++
		return &t.unnamed
	}
	fr := &frame{Frame: symbol.NewFrame(function.value, file.value, key.line), id: uint32(len(t.frames) + 1), key: key}
	if fr.Launches() {
		fr.role = knownLauncher
	}
	t.frameByKey[key], t.frames = fr, append(t.frames, fr)
	return fr
}

func (f *Fold) internString(id decode.StringID) *text {
	t := &f.stacks
	if t.localStrings[id] == nil {
		t.localStrings[id] = t.text(f.decoder.String(id))
	}
	return t.localStrings[id]
}

func (t *stackTable) text(raw []byte) *text {
	if len(raw) == 0 {
		return &t.empty
	}
	s := t.textByValue[string(raw)]
	if s == nil {
		if t.stringBytes+len(raw) > maxStringBytes {
			t.overflow++
			return &t.empty
		}
		key := string(raw)
		s = &text{uint32(len(t.texts) + 1), validText(key)}
		t.textByValue[key], t.texts = s, append(t.texts, s)
		t.stringBytes += len(raw) + 64
	}
	return s
}

// validText makes s fit for a protobuf string. The runtime cuts long ones anywhere.
func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// publish returns the id that viewers know s by, or 0 if there is no room for it.
func (t *stackTable) publish(s *stack) uint32 { return t.publishUpTo(s, maxPublishedWeight) }

// publishSample is for where a running task happened to be. There is no end
// to such stacks, so they leave room for those that explain a wait or a warning.
func (t *stackTable) publishSample(s *stack) uint32 { return t.publishUpTo(s, maxPublishedWeight/2) }

func (t *stackTable) publishUpTo(s *stack, limit int) uint32 {
	switch {
	case s == nil || s.key == "":
		return 0
	case s.id != 0:
	case t.publishedWeight+s.weight() > limit:
		t.overflow++
	default:
		t.published = append(t.published, s)
		t.publishedWeight += s.weight()
		s.id = uint32(len(t.published))
	}
	return s.id
}
