package fold

import "iter"

// ring keeps the latest items, up to a limit, and numbers them from 0.
type ring[T any] struct {
	limit int
	items []T
	added int
}

func (r *ring[T]) add(item T) {
	if len(r.items) < r.limit {
		r.items = append(r.items, item)
	} else {
		r.items[r.added%r.limit] = item
	}
	r.added++
}

// from yields the items still held, from number first on.
func (r *ring[T]) from(first int) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		for n := max(first, r.added-len(r.items)); n < r.added; n++ {
			if !yield(n, &r.items[n%r.limit]) {
				return
			}
		}
	}
}
