package fold

import "github.com/goconsole/goconsole/internal/measure"

// OnExit calls observe with the final figures of every task that ends.
func (f *Fold) OnExit(observe func(id uint64, counters measure.Counters)) {
	f.ended.observe = func(t *task) { observe(t.id, t.Counters) }
}
