// Package coop is a small cooperative executor, in the manner of tokio's. It is
// demo code, and shows how to wrap one with the public hooks alone.
package coop

import (
	"log/slog"
	"sync"
	"time"

	"github.com/goconsole/goconsole/instrument"
)

// Budget is the number of operations that a task may do in one poll.
const Budget = 128

// Status is the answer of a poll.
type Status bool

// The answers.
const (
	Pending Status = false
	Ready   Status = true
)

// Future does what it can without waiting. Before it returns Pending, it must
// see to it that the task will be woken.
type Future func(*Task) Status

// Executor polls tasks on a fixed set of workers.
type Executor struct {
	hooks instrument.Executor
	mu    sync.Mutex
	ready *sync.Cond
	queue []*Task
}

// New starts an executor that runs for as long as the process.
func New(name string, workers int) *Executor {
	e := &Executor{hooks: instrument.Executor(name)}
	e.ready = sync.NewCond(&e.mu)
	for range workers {
		go e.work()
	}
	return e
}

type state uint8

const (
	idle state = iota
	queued
	running
	// rewoken: it was woken while running, and is to be queued afterwards.
	rewoken
	finished
)

// Task is a future on an executor, and its own waker.
type Task struct {
	executor *Executor
	hooks    *instrument.Task
	future   Future
	state    state // guarded by executor.mu
	budget   int
}

// Spawn queues a future for its first poll.
func (e *Executor) Spawn(name string, future Future, fields ...slog.Attr) {
	t := &Task{executor: e, hooks: e.hooks.Spawn(name, fields...), future: future}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.enqueue(t)
}

func (e *Executor) enqueue(t *Task) {
	t.state, e.queue = queued, append(e.queue, t)
	e.ready.Signal()
}

// Wake has the task polled again. Any goroutine may call it.
func (t *Task) Wake() {
	t.hooks.Wake()
	t.executor.mu.Lock()
	defer t.executor.mu.Unlock()
	switch t.state {
	case idle:
		t.executor.enqueue(t)
	case running:
		t.state = rewoken
	case queued, rewoken, finished:
	}
}

// Spend takes one operation from the poll's budget. If there is none left, it
// wakes the task and returns false, and the future is to return Pending.
func (t *Task) Spend() bool {
	if t.budget == 0 {
		t.Wake()
		return false
	}
	t.budget--
	return true
}

func (e *Executor) work() {
	for {
		t := e.take()
		t.budget = Budget
		e.putBack(t, t.hooks.Poll(func() bool { return t.future(t) == Ready }))
	}
}

func (e *Executor) take() *Task {
	e.mu.Lock()
	defer e.mu.Unlock()
	for len(e.queue) == 0 {
		e.ready.Wait()
	}
	t := e.queue[0]
	t.state, e.queue = running, e.queue[1:]
	return t
}

func (e *Executor) putBack(t *Task, done bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case done:
		t.state = finished
	case t.state == rewoken:
		e.enqueue(t)
	default:
		t.state = idle
	}
}

// Sleep is ready once d has passed since its first poll.
func Sleep(d time.Duration) Future {
	var deadline time.Time
	return func(t *Task) Status {
		if deadline.IsZero() {
			deadline = time.Now().Add(d)
			time.AfterFunc(d, t.Wake)
		}
		return Status(!time.Now().Before(deadline))
	}
}

// Forever runs one future after another.
func Forever(next func() Future) Future {
	current := next()
	return func(t *Task) Status {
		for current(t) == Ready {
			current = next()
		}
		return Pending
	}
}
