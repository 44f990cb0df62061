package decode

// run reads events of t, the earliest thread, into d.events from index n on,
// and returns the new count. It stops at one that must wait for another thread.
//
// Sequence numbers keep each goroutine's events in order, and that is all that
// the common ones need. The others wait until no thread has an earlier event.
func (d *Decoder) run(t *thread, n int) int {
	data, next, ticks := t.data, t.pos, t.ticks
	limit, others := t.headTicks()+d.skew, d.queue.runnerUp()
	read := uint64(0)
loop:
	for uint(next) < uint(len(data)) && uint(n) < uint(len(d.events)) {
		kind := data[next]
		at, i := varint(data, next+1)
		if at += ticks; at > limit && read > 0 {
			break
		}
		ev := &d.events[n]
		ev.Time = d.nanos(at)
		var a, b, c uint64
		switch kind {
		case opGoStart:
			a, i = varint(data, i)
			b, i = varint(data, i)
			slot, g := d.goroutines.find(a)
			if !d.follows(g, Runnable, b) || t.g != 0 {
				break loop
			}
			g.status, g.seq, t.g = Running, uint32(b), slot
			ev.Kind, ev.G, ev.Proc = Start, slot, t.proc
			n++

		case opGoUnblock:
			a, i = varint(data, i)
			b, i = varint(data, i)
			c, i = varint(data, i)
			slot, g := d.goroutines.find(a)
			if !d.follows(g, Waiting, b) {
				break loop
			}
			g.status, g.seq = Runnable, uint32(b)
			ev.Kind, ev.G, ev.Other, ev.Stack = Unblock, slot, t.g, d.stackID(c)
			n++

		case opGoBlock, opGoStop:
			a, i = varint(data, i)
			b, i = varint(data, i)
			to, as := Waiting, Block
			if kind == opGoStop {
				to, as = Runnable, Stop
			}
			if !d.move(t, Running, to) {
				break loop
			}
			ev.Kind, ev.G, ev.Text, ev.Stack, t.g = as, t.g, d.stringID(a), d.stackID(b), 0
			n++

		case opSyscallBegin:
			a, i = varint(data, i)
			b, i = varint(data, i)
			if !d.move(t, Running, InSyscall) {
				break loop
			}
			ev.Kind, ev.G, ev.Stack, t.procSeq = SyscallBegin, t.g, d.stackID(b), a
			n++

		case opSyscallEnd:
			if !d.move(t, InSyscall, Running) {
				break loop
			}
			ev.Kind, ev.G, ev.Proc = SyscallEnd, t.g, t.proc
			n++

		case opSyscallEndBlocked:
			if !d.move(t, InSyscall, Runnable) {
				break loop
			}
			ev.Kind, ev.G, t.g = SyscallEndBlocked, t.g, 0
			n++

		case opGoCreate:
			a, i = varint(data, i)
			b, i = varint(data, i)
			c, i = varint(data, i)
			ev.Status, ev.Other, ev.Entry, ev.Stack = Runnable, t.g, d.stackID(b), d.stackID(c)
			if d.create(a, ev) != emitted {
				break loop
			}
			n++

		case opGoDestroy, opGoDestroySyscall:
			if t.g == 0 {
				break loop
			}
			d.goroutines.remove(t.g)
			ev.Kind, ev.G, t.g = Exit, t.g, 0
			n++

		case opProcStart:
			a, i = varint(data, i)
			t.procSeq, i = varint(data, i)
			t.proc = uint16(min(a, NoProc))

		case opProcStop:
			if d.Totals.Parks++; d.loseProc(t, ev) == emitted {
				n++
			}

		case opHeapAlloc:
			d.Totals.HeapLive, i = varint(data, i)

		case opSweepBegin:
			_, i = varint(data, i)

		case opSweepEnd:
			_, i = varint(data, i)
			_, i = varint(data, i)

		default:
			if at > others && read > 0 {
				break loop
			}
			var result outcome
			if i, result = d.readRare(t, kind, i, ev); result == early || d.err != nil {
				break loop
			} else if result == emitted {
				n++
			}
			if t.id == noThread {
				ev.Time = d.now
			}
		}
		next, ticks = i, at
		read++
	}
	t.pos, t.ticks = next, ticks
	d.Totals.Events += read
	if next > len(data) {
		d.fail(corrupt("an event runs past the end of its batch"))
	}
	// The runtime lists untouched goroutines once the next generation has
	// begun. Their times would push that one's first events forward.
	if t.id != noThread && read > 0 {
		d.now = max(d.now, d.nanos(ticks))
	}
	return n
}
