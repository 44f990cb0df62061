package annotate

import (
	"log/slog"
	"runtime"
	"runtime/trace"
	"sync/atomic"
)

// Polled is a task of a poll-style executor. It is finished when it is collected.
type Polled struct{ *polled }

type polled struct {
	label *categories
	id    uint64
	// value is the id as text, and full has the fields too.
	value, full string
	// These are kept while untraced, to tell a console that attaches later.
	woken, finished atomic.Bool
	polling         hint
}

// hint is a flag for the poller alone to write. The announcement reads it with
// no synchronisation: a stale answer is put right by the task's next event, and
// a locked instruction each way would cost more than all the rest of a poll.
type hint bool

//go:norace
func (h *hint) set(to bool) { *h = hint(to) }

//go:norace
func (h *hint) get() bool { return bool(*h) }

var polledTasks registry[*polled]

// Spawn makes p a task that is ready for its first poll. p must be a whole allocation.
func (p *Polled) Spawn(label Label, fields []slog.Attr) {
	id := lastID.Add(1)
	task := &polled{label: label.categories(), id: id, value: encodeValue(id, ""), full: encodeValue(id, formatFields(fields))}
	task.woken.Store(true)
	polledTasks.put(id, task, func() { task.log(Spawned, task.full) })
	p.polled = task
	runtime.AddCleanup(p, (*polled).Finish, task)
}

func (p *polled) log(verb Verb, value string) {
	if trace.IsEnabled() && !p.finished.Load() {
		p.label.log(verb, value)
	}
}

func (p *polled) announce() {
	switch {
	case p.polling.get():
		p.log(FoundPolling, p.full)
	case p.woken.Load():
		p.log(FoundWoken, p.full)
	default:
		p.log(FoundIdle, p.full)
	}
}

// Wake logs that the task is ready to be polled.
func (p *polled) Wake() {
	if p == nil {
		return
	}
	if !p.woken.Load() {
		p.woken.Store(true)
	}
	if trace.IsEnabled() {
		p.log(Woken, p.value)
	}
}

// Poll runs one poll. The fold knows it by name, to find a poll that began before tracing did.
func (p *polled) Poll(poll func() bool) (done bool) {
	if p == nil {
		return poll()
	}
	if p.woken.Load() {
		p.woken.Store(false)
	}
	p.polling.set(true)
	if trace.IsEnabled() {
		p.log(Polling, p.value)
	}
	defer func() {
		p.polling.set(false)
		if trace.IsEnabled() {
			p.log(Pending, p.value)
		}
		if done {
			p.Finish()
		}
	}()
	return poll()
}

// Finish logs the end of the task. Nothing is logged of it afterwards.
func (p *polled) Finish() {
	if p == nil || p.finished.Swap(true) {
		return
	}
	polledTasks.remove(p.id)
	if trace.IsEnabled() {
		p.label.log(Finished, p.value)
	}
}
