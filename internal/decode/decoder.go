package decode

import (
	"fmt"
	"math"
	"time"
)

// Limits on a trace. The runtime itself stops at 10,000 threads by default.
const (
	MaxThreads    = 1 << 16
	maxGoroutines = 1 << 22
)

// maxSkew is how far one thread's events may be read ahead of another's.
// Taking threads in long runs, and not strictly by time, is several times faster.
const maxSkew = 200 * time.Microsecond

// Decoder turns the generations of one process into events.
type Decoder struct {
	// Totals is up to date with the last event returned.
	Totals Totals

	tables     tables
	goroutines goroutines
	threads    map[uint64]*thread
	queue      queue
	epoch      uint32
	afterGap   bool
	now        int64
	err        error
	// skew is maxSkew in ticks.
	skew   uint64
	events [256]Event
}

// NewDecoder returns a decoder that knows no goroutine yet.
func NewDecoder() *Decoder {
	d := &Decoder{threads: map[uint64]*thread{}}
	d.goroutines.init()
	return d
}

// Span says when a generation began.
type Span struct {
	// Start is on the trace's clock.
	Start int64
	// UnixNs is the wall-clock time at Start, or 0 in formats before 1.25.
	UnixNs int64
	// AfterGap is also true after a generation that could not be decoded.
	AfterGap bool
}

// Begin starts on g, which must stay unchanged until Next has returned nothing.
func (d *Decoder) Begin(g *Generation) (Span, error) {
	d.afterGap = g.AfterGap || d.err != nil || d.epoch == 0
	d.epoch++
	d.err = nil
	d.tables.reset(g)
	d.queue.reset()
	clear(d.threads)

	first, wallTicks := uint64(math.MaxUint64), uint64(0)
	for _, b := range g.batches {
		if len(b.data) == 0 {
			continue
		}
		isTable, err := d.tables.read(b.data)
		if err != nil {
			d.fail(err)
			return Span{}, err
		}
		if b.data[0] == opSync {
			wallTicks = b.ticks + d.tables.wallTicks
		}
		if !isTable {
			t := d.thread(b.thread)
			t.batches = append(t.batches, b)
		}
		// Except at the start of a trace, tables are opened before their generation is.
		if !isTable || b.data[0] == opSync || d.epoch == 1 {
			first = min(first, b.ticks)
		}
	}
	if rate := d.tables.nsPerTick; rate < 1e-3 || rate > 1e9 {
		d.fail(corrupt("no usable clock frequency"))
		return Span{}, d.err
	}
	for _, b := range g.batches {
		if t := d.threads[b.thread]; t != nil && t.data == nil && t.nextBatch() {
			d.queue.push(t)
		}
	}
	if first != math.MaxUint64 && d.afterGap {
		d.now = max(d.now, d.nanos(first))
	}
	d.skew = uint64(float64(maxSkew) / d.tables.nsPerTick)
	span := Span{Start: d.now, AfterGap: d.afterGap}
	if d.tables.wallNs != 0 {
		span.UnixNs = d.tables.wallNs + d.now - d.nanos(wallTicks)
	}
	return span, d.err
}

// Now is the time of the last record read.
func (d *Decoder) Now() int64 { return d.now }

// Err returns what stopped the current generation early, if anything did.
func (d *Decoder) Err() error { return d.err }

func (d *Decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.queue.reset()
}

func (d *Decoder) nanos(ticks uint64) int64 {
	return int64(float64(int64(ticks)) * d.tables.nsPerTick)
}

// thread returns the state of a thread. None is kept between generations,
// because each one opens with the status of what its threads hold.
func (d *Decoder) thread(id uint64) *thread {
	t := d.threads[id]
	if t == nil {
		t = &thread{id: id, proc: NoProc}
		if len(d.threads) >= MaxThreads {
			d.fail(fmt.Errorf("%w of %d threads", ErrLimit, MaxThreads))
			return t
		}
		d.threads[id] = t
		d.Totals.Threads = len(d.threads)
		if d.threads[noThread] != nil {
			d.Totals.Threads--
		}
	}
	return t
}

// Next returns some more events, which are valid until the next call. It
// returns none at the generation's end, or at an error.
func (d *Decoder) Next() []Event {
	q, n := &d.queue, 0
	for len(q.heap) > 0 && n < len(d.events)/2 {
		t := q.heap[0].thread
		before := d.Totals.Events
		n = d.run(t, n)
		switch read := d.Totals.Events - before; {
		case d.err != nil:
		case read == 0:
			if !q.stall() {
				d.fail(corrupt("events that fit in no order"))
			}
		default:
			if t.pos < len(t.data) || t.nextBatch() {
				q.retime(t.headTicks())
			} else {
				q.pop()
			}
			q.resume(int(read))
		}
	}
	return d.events[:n]
}
