package decode

import (
	"encoding/binary"
	"fmt"
	"iter"
	"sync"
)

// blocks is a pool so that the collector can take back what a burst needed.
var blocks = sync.Pool{New: func() any { return new([maxBatchSize]byte) }}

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
	blocks  []*[maxBatchSize]byte
	// free is the unused end of the last block.
	free []byte
}

// Size is the memory that the generation's contents take, in bytes.
func (g *Generation) Size() int { return g.size }

// Release lets g's memory be used again. Nothing may read g afterwards.
func (g *Generation) Release() {
	for _, block := range g.blocks {
		blocks.Put(block)
	}
	*g = Generation{}
}

// addBatch returns the space that the batch's bytes are to be copied to.
func (g *Generation) addBatch(thread, ticks uint64, size int) []byte {
	if size > len(g.free) {
		block, _ := blocks.Get().(*[maxBatchSize]byte)
		g.blocks, g.free = append(g.blocks, block), block[:]
	}
	data := g.free[:size:size]
	g.free = g.free[size:]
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
