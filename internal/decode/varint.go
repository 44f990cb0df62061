package decode

import (
	"encoding/binary"
)

// varint reads the number at b[i:], and returns the index after it. A number
// that runs off the end leaves an index past the end.
//
// The branches are cheap: each call site sees numbers of much the same length.
func varint(b []byte, i int) (v uint64, next int) {
	for shift := uint(0); uint(i) < uint(len(b)); shift += 7 {
		c := uint64(b[i])
		if i++; c < 0x80 {
			return v | c<<(shift&63), i
		}
		v |= (c - 0x80) << (shift & 63)
	}
	return 0, i + 1
}

// reader reads numbers of any size, for everything off the hot path.
type reader struct {
	rest []byte
	// short is set once a read has run past the end; later reads give zero.
	short bool
}

func (r *reader) number() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.rest, r.short = nil, true
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func (r *reader) bytes(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.rest, r.short = nil, true
		return nil
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) op() op {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

// skip passes over n numbers.
func (r *reader) skip(n int) {
	i := 0
	for ; n > 0 && i < len(r.rest); i++ {
		n -= int(^r.rest[i] >> 7)
	}
	r.rest, r.short = r.rest[i:], r.short || n > 0
}
