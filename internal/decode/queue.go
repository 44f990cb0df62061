package decode

import "math"

// thread is a cursor over one thread's batches, and what that thread holds.
type thread struct {
	data  []byte // the current batch
	pos   int    // of the next event
	ticks uint64 // of the last event

	g    Slot
	proc uint16
	// procSeq numbers the last system call made with proc.
	procSeq uint64
	id      uint64
	batches []batch
}

func (t *thread) headTicks() uint64 {
	delta, _ := varint(t.data, t.pos+1)
	return t.ticks + delta
}

func (t *thread) nextBatch() bool {
	if len(t.batches) == 0 {
		return false
	}
	t.data, t.pos, t.ticks, t.batches = t.batches[0].data, 0, t.batches[0].ticks, t.batches[1:]
	return true
}

type queued struct {
	ticks  uint64
	thread *thread
}

// queue merges threads by the time of their next event. The heap is written
// out to spare the indirect calls of container/heap.
type queue struct {
	heap []queued
	// stalled holds threads whose next event needs another thread's first.
	// Clocks tie and drift, so time alone does not give the order.
	stalled []*thread
	// patience is the number of stalls left, which keeps a file made of
	// nothing but stalls from taking quadratic time.
	patience int
}

const (
	startingPatience = 1 << 20
	patiencePerEvent = 16
)

func (q *queue) reset() {
	q.heap, q.stalled, q.patience = q.heap[:0], q.stalled[:0], startingPatience
}

func (q *queue) push(t *thread) {
	q.heap = append(q.heap, queued{t.headTicks(), t})
	for i := len(q.heap) - 1; i > 0 && q.heap[i].before(q.heap[(i-1)/2]); i = (i - 1) / 2 {
		q.heap[i], q.heap[(i-1)/2] = q.heap[(i-1)/2], q.heap[i]
	}
}

func (a queued) before(b queued) bool { return a.ticks < b.ticks }

// runnerUp returns the time of the earliest event of any thread but the first.
func (q *queue) runnerUp() uint64 {
	ticks := uint64(math.MaxUint64)
	for _, other := range q.heap[1:min(len(q.heap), 3)] {
		ticks = min(ticks, other.ticks)
	}
	return ticks
}

// retime moves the first thread to its place for a new time.
func (q *queue) retime(ticks uint64) {
	heap := q.heap
	moved, i := queued{ticks, heap[0].thread}, 0
	for child := 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(moved) {
			break
		}
		heap[i], i = heap[child], child
	}
	if i == 0 {
		heap[0].ticks = ticks
	} else {
		heap[i] = moved
	}
}

func (q *queue) pop() {
	last := len(q.heap) - 1
	q.heap[0] = q.heap[last]
	if q.heap = q.heap[:last]; last > 0 {
		q.retime(q.heap[0].ticks)
	}
}

// stall sets the first thread aside. It reports whether there is hope left.
func (q *queue) stall() bool {
	q.stalled = append(q.stalled, q.heap[0].thread)
	q.pop()
	q.patience--
	return len(q.heap) > 0 && q.patience > 0
}

// resume gives the stalled threads another try, after some events have passed.
func (q *queue) resume(events int) {
	for _, t := range q.stalled {
		q.push(t)
	}
	q.stalled = q.stalled[:0]
	q.patience += events * patiencePerEvent
}
