// Package slab keeps many small values in pages, so that growing never copies
// them or moves them in memory.
package slab

import "iter"

// pageSize makes a page of any element a whole number of the allocator's pages.
const pageSize = 1024

// Slab is a sparse array that grows on demand. Its zero value is empty.
type Slab[T any] struct {
	pages []*[pageSize]T
}

// At returns element i, which Grow must have made room for.
func (s *Slab[T]) At(i uint32) *T { return &s.pages[i/pageSize][i%pageSize] }

// Grow makes room for element i and returns it.
func (s *Slab[T]) Grow(i uint32) *T {
	for int(i/pageSize) >= len(s.pages) {
		s.pages = append(s.pages, new([pageSize]T))
	}
	return s.At(i)
}

// From yields every element from index first on, unused ones included.
func (s *Slab[T]) From(first uint32) iter.Seq2[uint32, *T] {
	return func(yield func(uint32, *T) bool) {
		for i := first; int(i/pageSize) < len(s.pages); i++ {
			if !yield(i, s.At(i)) {
				return
			}
		}
	}
}

// Clone returns a slab with a shallow copy of each element.
func (s *Slab[T]) Clone() Slab[T] {
	pages := make([]*[pageSize]T, len(s.pages))
	for i, page := range s.pages {
		pages[i] = new(*page)
	}
	return Slab[T]{pages}
}
