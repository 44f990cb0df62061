package decode

import (
	"encoding/binary"
	"fmt"
	"iter"
)

const blockSize = maxBatchSize

// noThread marks batches that the runtime writes on no thread's behalf.
const noThread = ^uint64(0)

// batchOverhead is what a batch's bookkeeping counts for in a generation's
// size, so that empty batches cannot slip under the limit.
const batchOverhead = 128

type batch struct {
	thread uint64
	ticks  uint64
	data   []byte
}

// Generation is one self-contained stretch of a trace.
type Generation struct {
	// Number counts up by one in an unbroken trace.
	Number uint64
	// AfterGap says that the trace does not cover the time just before.
	AfterGap bool

	version int
	batches []batch
	size    int
	blocks  [][]byte
	filling int // index in blocks
}

// Size is the memory that the generation's contents take, in bytes.
func (g *Generation) Size() int { return g.size }

// reset empties g, keeping only as much memory as its last contents needed.
func (g *Generation) reset() {
	used := min(g.filling+1, len(g.blocks))
	clear(g.blocks[used:])
	clear(g.batches)
	*g = Generation{batches: g.batches[:0], blocks: g.blocks[:used]}
	for i := range g.blocks {
		g.blocks[i] = g.blocks[i][:0]
	}
}

// addBatch returns the space that the batch's bytes are to be copied to.
func (g *Generation) addBatch(thread, ticks uint64, size int) []byte {
	if g.filling < len(g.blocks) && len(g.blocks[g.filling])+size > blockSize {
		g.filling++
	}
	if g.filling == len(g.blocks) {
		g.blocks = append(g.blocks, make([]byte, 0, blockSize))
	}
	block := g.blocks[g.filling]
	g.blocks[g.filling] = block[:len(block)+size]
	data := block[len(block) : len(block)+size]
	g.batches = append(g.batches, batch{thread, ticks, data})
	g.size += size + batchOverhead
	return data
}

// Threads yields the thread of each batch that has one.
func (g *Generation) Threads() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for _, b := range g.batches {
			if b.thread != noThread && !yield(b.thread) {
				return
			}
		}
	}
}

// AppendTo adds g to a trace file, and starts the file if it is empty.
func (g *Generation) AppendTo(trace []byte) []byte {
	if len(trace) == 0 {
		trace = fmt.Appendf(trace, "go 1.%d trace\x00\x00\x00", g.version)
	}
	for _, b := range g.batches {
		trace = append(trace, opBatch)
		for _, n := range [...]uint64{g.Number, b.thread, b.ticks, uint64(len(b.data))} {
			trace = binary.AppendUvarint(trace, n)
		}
		trace = append(trace, b.data...)
	}
	if lastOp[g.version] >= opEndOfGeneration {
		trace = append(trace, opEndOfGeneration)
	}
	return trace
}
