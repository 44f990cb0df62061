package decode

import (
	"iter"
	"math"
)

// StringID names an entry in one generation's table. Zero is the empty string.
type StringID uint32

// StackID names an entry in one generation's table. Zero is no stack.
type StackID uint32

// Frame is one call in a stack.
type Frame struct {
	Function, File StringID
	Line           uint64
}

// MaxFrames is the depth at which the runtime cuts a stack short.
const MaxFrames = 128

// maxFrameCount leaves room above MaxFrames for inlined calls.
const maxFrameCount = 16 * MaxFrames

// tables indexes a generation's strings and stacks, leaving their bytes in place.
type tables struct {
	strings, stacks [][]byte
	// maxID bounds the indexes by the input: the runtime counts ids up from 1.
	maxID uint64

	nsPerTick float64
	// wallNs was the Unix time at wallTicks. Formats before 1.25 leave it zero.
	wallNs    int64
	wallTicks uint64
}

func (t *tables) reset(g *Generation) {
	clear(t.strings)
	clear(t.stacks)
	*t = tables{strings: append(t.strings[:0], nil), stacks: append(t.stacks[:0], nil), maxID: uint64(g.size)/3 + 1024}
}

// read takes in b if it is a table, and reports whether it was.
func (t *tables) read(b []byte) (bool, error) {
	r := reader{rest: b}
	ok := true
	switch r.op() {
	case opStrings:
		for ok && len(r.rest) > 0 {
			kind, id := r.op(), r.number()
			ok = kind == opString && t.put(&t.strings, id, r.bytes(r.number()))
		}
	case opStacks:
		for ok && len(r.rest) > 0 {
			kind, id, frames := r.op(), r.number(), r.number()
			start := r.rest
			r.skip(4 * int(min(frames, maxFrameCount)))
			ok = kind == opStack && frames <= maxFrameCount && t.put(&t.stacks, id, start[:len(start)-len(r.rest)])
		}
	case opFrequency:
		t.nsPerTick = 1e9 / float64(r.number())
	case opSync:
		ok = t.readClock(&r)
	case opCPUSamples:
	default:
		return false, nil
	}
	if !ok || r.short {
		return true, corrupt("bad table of kind %d", b[0])
	}
	return true, nil
}

func (t *tables) readClock(r *reader) bool {
	for len(r.rest) > 0 {
		switch r.op() {
		case opFrequency:
			t.nsPerTick = 1e9 / float64(r.number())
		case opClockSnapshot:
			t.wallTicks = r.number()
			r.skip(1)
			t.wallNs = int64(r.number()*1e9 + r.number())
		default:
			return false
		}
	}
	return true
}

func (t *tables) put(table *[][]byte, id uint64, entry []byte) bool {
	if id == 0 || id > t.maxID {
		return false
	}
	if missing := int(id) + 1 - len(*table); missing > 0 {
		*table = append(*table, make([][]byte, missing)...)
	}
	(*table)[id] = entry
	return true
}

// tablesWhole reports whether the tables, which the runtime writes last, have
// begun to arrive. It stands in for the end marker that older formats lack.
func (g *Generation) tablesWhole() bool {
	var clock, strings bool
	for _, b := range g.batches {
		kind := (&reader{rest: b.data}).op()
		clock = clock || kind == opFrequency || kind == opSync
		strings = strings || kind == opStrings
	}
	return clock && strings
}

// String returns a string of the current generation. The bytes are valid only
// as long as the generation is.
func (d *Decoder) String(id StringID) []byte {
	return d.entry(d.tables.strings, uint64(id), "string")
}

// Frames yields a stack of the current generation, innermost call first.
func (d *Decoder) Frames(id StackID) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		for r := (reader{rest: d.entry(d.tables.stacks, uint64(id), "stack")}); len(r.rest) > 0; {
			r.skip(1) // the program counter
			if !yield(Frame{d.stringID(r.number()), d.stringID(r.number()), r.number()}) {
				return
			}
		}
	}
}

// HighestIDs returns the highest that the current generation's events can have.
func (d *Decoder) HighestIDs() (StringID, StackID) {
	return d.stringID(math.MaxUint64), d.stackID(math.MaxUint64)
}

// stringID and stackID turn any id past the table into the first such.
func (d *Decoder) stringID(id uint64) StringID {
	return StringID(min(id, uint64(len(d.tables.strings))))
}

func (d *Decoder) stackID(id uint64) StackID { return StackID(min(id, uint64(len(d.tables.stacks)))) }

func (d *Decoder) entry(table [][]byte, id uint64, what string) []byte {
	if id < uint64(len(table)) && table[id] != nil {
		return table[id]
	}
	if id != 0 {
		d.fail(corrupt("%s %d is not in the table", what, id))
	}
	return nil
}
