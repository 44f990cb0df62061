package decode

import "fmt"

type outcome uint8

const (
	emitted  outcome = iota
	absorbed         // read, with nothing for the caller
	early            // not read: another thread must go first
)

// readRare reads an event that is too uncommon, or too dependent on the time
// of other threads, for run. It returns the index after the operands at data[i:].
func (d *Decoder) readRare(t *thread, kind op, i int, ev *Event) (int, outcome) {
	if operands[kind] == 0 {
		d.fail(corrupt("byte %d where an event should start", kind))
		return 0, absorbed
	}
	var arg [4]uint64
	for n := range operands[kind] - 1 {
		arg[n], i = varint(t.data, i)
	}
	end := i

	ev.G = t.g
	switch kind {
	case opGoStatus, opGoStatusStack:
		ev.Stack = d.stackID(arg[3])
		return end, d.present(t, arg[0], arg[1], arg[2], ev)
	case opGoSwitch, opGoSwitchDestroy:
		return end, d.switchTo(t, arg[0], arg[1], kind == opGoSwitchDestroy, ev)
	case opGoCreateSyscall:
		if t.g != 0 {
			return end, d.misplaced(t)
		}
		ev.Status, ev.Other, ev.Entry, ev.Stack = InSyscall, 0, 0, 0
		result := d.create(arg[0], ev)
		if result == emitted {
			t.g = ev.G
		}
		return end, result
	case opGoCreateBlocked:
		ev.Status, ev.Other, ev.Entry, ev.Stack = Waiting, t.g, d.stackID(arg[1]), d.stackID(arg[2])
		return end, d.create(arg[0], ev)
	case opProcSteal:
		// A victim that has been read further may have the processor back.
		if victim := d.threads[arg[2]]; victim != nil && uint64(victim.proc) == arg[0] && victim.procSeq < arg[1] {
			return end, d.loseProc(victim, ev)
		}
		return end, absorbed
	case opAssistActive:
		ev.Kind, ev.G, ev.Stack = AssistBegin, d.Find(arg[0]), 0
	case opAssistBegin:
		ev.Kind, ev.Stack = AssistBegin, d.stackID(arg[0])
	case opAssistEnd:
		ev.Kind = AssistEnd
	case opPauseBegin:
		ev.Kind, ev.Text = PauseBegin, d.stringID(arg[0])
	case opPauseEnd:
		ev.Kind = PauseEnd
	case opTaskBegin:
		ev.Kind, ev.ID, ev.Text, ev.Stack = TaskBegin, arg[0], d.stringID(arg[2]), d.stackID(arg[3])
	case opTaskEnd:
		ev.Kind, ev.ID = TaskEnd, arg[0]
	case opRegionBegin:
		ev.Kind, ev.Text, ev.Stack = RegionBegin, d.stringID(arg[1]), d.stackID(arg[2])
	case opRegionEnd:
		ev.Kind, ev.Text, ev.Stack = RegionEnd, d.stringID(arg[1]), d.stackID(arg[2])
	case opLog:
		ev.Kind, ev.Text, ev.Value, ev.Stack = Log, d.stringID(arg[1]), d.stringID(arg[2]), d.stackID(arg[3])
	default:
		d.absorb(t, kind, arg[0], arg[1])
		return end, absorbed
	}
	if ev.G == 0 {
		return end, absorbed
	}
	return end, emitted
}

func (d *Decoder) absorb(t *thread, kind op, a, b uint64) {
	const procRunning, procInSyscall = 1, 3
	switch kind {
	case opProcStatus:
		if b == procRunning || b == procInSyscall {
			t.proc = uint16(min(a, NoProc))
		}
	case opProcsChange:
		d.Totals.Procs = min(a, NoProc)
	case opGCBegin:
		d.Totals.GCCycles++
	case opHeapGoal:
		d.Totals.HeapGoal = a
	}
}

// follows reports whether event number seq, which needs g in status, is next.
func (d *Decoder) follows(g *goroutine, status Status, seq uint64) bool {
	return g.status == status && g.seq+1 == uint32(seq) && g.epoch == d.epoch
}

// move changes the status of the goroutine on t, if it is as expected.
func (d *Decoder) move(t *thread, from, to Status) bool {
	g := d.goroutines.at(t.g)
	if g.status != from {
		return false
	}
	g.status = to
	return true
}

func (d *Decoder) misplaced(t *thread) outcome {
	d.fail(corrupt("an event does not fit the state of thread %d", t.id))
	return absorbed
}

func (d *Decoder) loseProc(t *thread, ev *Event) outcome {
	if t.g == 0 {
		t.proc = NoProc
		return absorbed
	}
	if d.goroutines.at(t.g).status != InSyscall {
		return absorbed
	}
	t.proc = NoProc
	ev.Kind, ev.G = ProcLost, t.g
	return emitted
}

// admit gives a new goroutine a slot, or fails and returns zero.
func (d *Decoder) admit(id uint64) (Slot, *goroutine) {
	switch {
	case id == 0:
		d.fail(corrupt("a goroutine has id 0"))
	case d.goroutines.live >= maxGoroutines:
		d.fail(fmt.Errorf("%w of %d goroutines", ErrLimit, maxGoroutines))
	default:
		return d.goroutines.add(id)
	}
	return 0, nil
}

func (d *Decoder) create(id uint64, ev *Event) outcome {
	slot, g := d.goroutines.find(id)
	if slot == 0 {
		if slot, g = d.admit(id); slot == 0 {
			return absorbed
		}
	} else if g.epoch == d.epoch || !d.afterGap {
		// Calls from C threads reuse ids, and the last user is yet to end.
		return early
	}
	g.status, g.seq, g.epoch = ev.Status, 0, d.epoch
	ev.Kind, ev.G, ev.ID = Create, slot, id
	return emitted
}

func (d *Decoder) present(t *thread, id, threadID, status uint64, ev *Event) outcome {
	if status < uint64(Runnable) || status > uint64(Waiting) {
		d.fail(corrupt("goroutine %d has status %d", id, status))
		return absorbed
	}
	slot, g := d.goroutines.find(id)
	if slot == 0 {
		if slot, g = d.admit(id); slot == 0 {
			return absorbed
		}
	} else if g.epoch == d.epoch {
		// A repeat says nothing new, and could put one goroutine on two threads.
		return absorbed
	}
	g.status, g.seq, g.epoch = Status(status), 0, d.epoch
	switch g.status {
	case Running:
		t.g = slot
	case InSyscall:
		d.thread(threadID).g = slot
	case Runnable, Waiting:
	}
	ev.Kind, ev.G, ev.ID, ev.Status, ev.Proc = Present, slot, id, g.status, t.proc
	return emitted
}

func (d *Decoder) switchTo(t *thread, id, seq uint64, exit bool, ev *Event) outcome {
	slot, g := d.goroutines.find(id)
	if !d.follows(g, Waiting, seq) {
		return early
	}
	if !d.move(t, Running, Waiting) {
		return d.misplaced(t)
	}
	ev.Kind, ev.G, ev.Other, ev.Proc = Switch, slot, t.g, t.proc
	if exit {
		ev.Kind = SwitchExit
		d.goroutines.remove(t.g)
	}
	g.status, g.seq, t.g = Running, uint32(seq), slot
	return emitted
}
