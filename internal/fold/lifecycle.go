package fold

import (
	"time"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// meet takes in the status that a generation gives each goroutine.
func (f *Fold) meet(t *task, ev *decode.Event) {
	state := stateOfStatus[ev.Status]
	switch {
	case t.id == 0:
		f.admit(t, ev.ID, state, f.began, f.groups.unknown)
		f.find(t, ev)
	case f.afterGap || t.state != state:
		f.findAgain(t, ev)
	case t.has(provisional) && ev.Stack != 0:
		f.find(t, ev)
	}
	if state == measure.Syscall && ev.Proc == decode.NoProc {
		f.endPoll(t)
	}
	f.afterEvent(t)
}

func (f *Fold) admit(t *task, id uint64, state measure.State, since time.Duration, g *group) {
	// Free slots are blank, so only what differs is written.
	t.id, t.state, t.since, t.version = id, state, since, f.version
	t.group, t.waitsAs, t.settled = g, g, unknownID
	t.stack, t.proc, t.flags = &f.stacks.none, decode.NoProc, provisional
	f.live++
}

func (f *Fold) create(t *task, ev *decode.Event) {
	if t.id != 0 {
		f.vanish(t)
	}
	parent := f.task(ev.Other) // blank, if there is none
	spawn := &f.stacks.none
	if ev.Other != 0 {
		spawn = f.stack(ev.Stack, parent.id)
		f.see(parent, spawn)
		parent.flags |= progressed
	}
	entry, line := f.stack(ev.Entry, 0), spawn.lineage
	if line == nil || line.entry != entry || line.parent != parent.waitsAs || line.app != spawn {
		line = f.lineage(parent, spawn, entry)
	}
	f.admit(t, ev.ID, stateOfStatus[ev.Status], f.now, line.group)
	t.lineage, t.parent, t.stack = line, parent.id, line.entry
	if line.group.owner == pb.Owner_OWNER_GOCONSOLE {
		t.flags = pinned
	}
}

// find takes in a status, for a task whose way into that state was not seen.
func (f *Fold) find(t *task, ev *decode.Event) {
	s := f.seeAt(t, ev.Stack)
	t.version = f.version
	switch {
	case t.state == measure.Running:
		t.proc = ev.Proc
		if !t.has(polling) {
			f.beginPoll(t)
			t.flags |= pollPartial
		}
	case ev.Stack == 0 || t.site != nil:
	case t.state == measure.Idle:
		if s.awaitsJob {
			f.follow(t, s.group)
		}
		t.site = f.site(t, s, s.wait)
	case t.state == measure.Syscall:
		t.site = f.site(t, s, s.call)
	}
}

// findAgain takes in the first status of a known task after a gap.
func (f *Fold) findAgain(t *task, ev *decode.Event) {
	state := stateOfStatus[ev.Status]
	if t.site != nil && t.state == state && !t.has(polling) && ev.Stack != 0 {
		// The task slept through the whole generation, where it was before.
		if s := f.stack(ev.Stack, t.id); s.location == t.site.stack.location {
			return
		}
	}
	f.cut(t, state)
	if state == measure.Idle || state == measure.Syscall {
		t.flags &^= polling
	}
	f.find(t, ev)
}

// cut ends the stretch that t was in when tracing stopped, with no record of
// its length, which is unknown.
func (f *Fold) cut(t *task, to measure.State) {
	now := f.now
	f.now = max(f.began, t.since)
	f.setAssisting(t, false)
	if t.state == measure.Running {
		f.leaveProc(t, to)
	} else if waited := f.enter(t, to); t.site != nil {
		t.site.waited += waited
		t.site.version = f.version
		t.site = nil
	}
	f.now, t.poll = now, 0
	t.flags &^= pollPartial
	if t.has(polling) {
		t.flags |= pollPartial
	}
}

// vanish retires a task that ended in a gap.
func (f *Fold) vanish(t *task) {
	f.cut(t, measure.Done)
	t.flags &^= polling
	f.retire(t)
}

func (f *Fold) exit(t *task) {
	if t.has(assisting) {
		f.setAssisting(t, false)
	}
	if t.state == measure.Running {
		f.leaveProc(t, measure.Done)
	} else {
		f.endWait(t, measure.Done, waker{})
	}
	f.endPoll(t)
	f.retire(t)
}

func (f *Fold) retire(t *task) {
	for t.has(working) {
		f.loseJob(t)
	}
	g := t.group
	t.addTo(&g.departed, &t.Counters, f.now)
	g.exited++
	g.version = f.version
	if t.lineage != nil {
		g.departedSpawns++
		g.origin(t.lineage).departed++
	}
	if t.has(sealed) || t.LongPolls > 0 && !t.has(pinned) || t.has(pinned) && f.ended.samples(t, f.now) {
		f.ended.add(t, f.live)
	}
	if t.extra != nil {
		f.dropSpans(t)
		if t.extra.notes != nil {
			f.noted--
			f.noteLogs.put(t.extra.notes)
		}
		f.extras.put(t.extra)
	}
	if f.ended.observe != nil {
		f.ended.observe(t)
	}
	f.live--
	*t = task{}
}
