package decode

import (
	"math/bits"
	"math/rand/v2"
)

// Slot is a small number that stands for a goroutine while it lives, so that
// callers can keep their own state in an array. Zero is no goroutine.
type Slot uint32

// Status is what the scheduler is doing with a goroutine.
type Status uint8

// The values are those of the trace format.
const (
	Runnable Status = iota + 1
	Running
	InSyscall
	Waiting
)

type goroutine struct {
	id uint64
	// seq is the number of the last event that another thread could race with.
	// It restarts in each generation.
	seq uint32
	// epoch is the Decoder's count of generations when last mentioned.
	epoch  uint32
	next   Slot // in the same bucket, or on the free list
	status Status
}

// goroutines is a chained hash table whose links live in the entries. A Go map
// takes longer to insert and delete than the rest of a goroutine's events
// take to decode, and twice the memory.
type goroutines struct {
	entries []goroutine // by Slot
	buckets []Slot
	shift   uint
	// multiplier is random, so that no file can be made to collide.
	multiplier uint64
	live       int
	free       Slot
}

func (t *goroutines) init() {
	t.multiplier = rand.Uint64() | 1
	t.entries = make([]goroutine, 1)
	t.rehash(256)
}

func (t *goroutines) at(s Slot) *goroutine { return &t.entries[s] }

// bucket keeps runs of 16 ids together, as each processor hands them out.
func (t *goroutines) bucket(id uint64) *Slot {
	return &t.buckets[id>>4*t.multiplier>>(t.shift&63)^id&15]
}

// find returns slot 0 and its blank entry for an unknown id.
func (t *goroutines) find(id uint64) (Slot, *goroutine) {
	for s := *t.bucket(id); ; {
		g := t.at(s)
		if g.id == id || s == 0 {
			return s, g
		}
		s = g.next
	}
}

func (t *goroutines) add(id uint64) (Slot, *goroutine) {
	if t.live++; t.live > len(t.buckets) {
		t.rehash(2 * len(t.buckets))
	}
	s := t.free
	if s == 0 {
		s = Slot(len(t.entries))
		if n := len(t.entries); n == cap(t.entries) {
			// append would leave a quarter spare, in the host's memory.
			t.entries = append(make([]goroutine, 0, n+n/8+256), t.entries...)
		}
		t.entries = append(t.entries, goroutine{})
	}
	g, head := t.at(s), t.bucket(id)
	t.free = g.next
	*g = goroutine{id: id, next: *head}
	*head = s
	return s, g
}

func (t *goroutines) remove(s Slot) {
	g := t.at(s)
	link := t.bucket(g.id)
	for *link != s {
		link = &t.at(*link).next
	}
	*link = g.next
	*g = goroutine{next: t.free}
	t.free = s
	t.live--
}

func (t *goroutines) rehash(size int) {
	t.buckets, t.shift = make([]Slot, size), uint(64-bits.TrailingZeros(uint(size)))
	for s := range t.entries {
		if g := &t.entries[s]; g.id != 0 {
			head := t.bucket(g.id)
			g.next, *head = *head, Slot(s)
		}
	}
}

// Find returns the slot of a live goroutine, or zero.
func (d *Decoder) Find(id uint64) Slot {
	s, _ := d.goroutines.find(id)
	return s
}

// RemoveUnmentioned forgets the goroutines that the current generation, read
// to its end, did not mention: they ended in a gap. It tells gone of each.
func (d *Decoder) RemoveUnmentioned(gone func(Slot)) {
	for s, g := range d.goroutines.entries {
		if g.id != 0 && g.epoch != d.epoch {
			d.goroutines.remove(Slot(s))
			gone(Slot(s))
		}
	}
}
