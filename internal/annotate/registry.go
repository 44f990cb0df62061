package annotate

import (
	"sync"
	"sync/atomic"
)

// shards keeps goroutines from queueing at one lock, and keeps the time that
// an announcement holds each to well under a millisecond.
const shards = 64

// registry remembers things by id, to tell a console that attaches later.
type registry[T any] [shards]struct {
	sync.Mutex
	items map[uint64]T
}

// forgotten counts what was over a cap.
var forgotten atomic.Uint64

// put remembers item if there is room, and calls then under the same lock as
// each does, so that an announcement cannot come after it with older news.
func (r *registry[T]) put(id uint64, item T, then func()) {
	shard := &r[id%shards]
	shard.Lock()
	defer shard.Unlock()
	if _, known := shard.items[id]; !known && len(shard.items) >= MaxRemembered/shards {
		forgotten.Add(1)
	} else if shard.items == nil {
		shard.items = map[uint64]T{id: item}
	} else {
		shard.items[id] = item
	}
	then()
}

func (r *registry[T]) remove(id uint64) {
	shard := &r[id%shards]
	shard.Lock()
	defer shard.Unlock()
	delete(shard.items, id)
}

func (r *registry[T]) each(visit func(T)) {
	for i := range r {
		r[i].Lock()
		for _, item := range r[i].items {
			visit(item)
		}
		r[i].Unlock()
	}
}

// Announce logs all that was made before tracing began. Call it whenever that does.
func Announce() {
	names.each(name.log)
	polledTasks.each((*polled).announce)
	Sample()
}
