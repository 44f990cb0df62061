// Package hdr converts histograms to and from HdrHistogram's uncompressed V2
// form, which tokio-console uses and hdrhistogram-go cannot write.
package hdr

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"time"

	"github.com/goconsole/goconsole/internal/measure"
)

const cookie = 0x1c849313

type header struct {
	Cookie, Length, Offset, Figures uint32
	Lowest, Highest                 uint64
	Ratio                           float64
}

// Highest is the longest duration that [Encode] can hold.
const Highest = time.Hour

// errBad is returned for bytes that are not a histogram.
var errBad = errors.New("not an HdrHistogram")

// layout says where values go. Each doubling has half of 2^precision slots.
type layout struct{ precision, unit uint }

func layoutOf(h header) layout {
	return layout{uint(bits.Len64(2*uint64(math.Pow10(int(h.Figures))) - 1)), uint(bits.Len64(h.Lowest) - 1)}
}

func (l layout) index(v uint64) uint64 {
	v >>= l.unit
	doublings := uint(max(bits.Len64(v)-int(l.precision), 0))
	return uint64(doublings)<<(l.precision-1) + v>>doublings
}

func (l layout) middle(index uint64) uint64 {
	doublings := max(index>>(l.precision-1), 1) - 1
	shift := doublings + uint64(l.unit)
	return (index-doublings<<(l.precision-1))<<shift + 1<<shift/2
}

// Encode puts the durations of each bucket at its middle.
func Encode(from *measure.Histogram) []byte {
	h := header{Cookie: cookie, Figures: 2, Lowest: 1, Highest: uint64(Highest), Ratio: 1}
	var counts []byte
	var next uint64
	for i, n := range from {
		if n == 0 {
			continue
		}
		index := layoutOf(h).index(uint64(measure.BucketMiddle(i)))
		if index > next {
			counts = binary.AppendVarint(counts, -int64(index-next))
		}
		// Below 2^55, a varint is the same as HdrHistogram's own.
		counts, next = binary.AppendVarint(counts, min(n, 1<<54)), index+1
	}
	if counts == nil {
		counts = []byte{0}
	}
	h.Length = uint32(len(counts))
	encoded, _ := binary.Append(nil, binary.BigEndian, h) // its size is fixed
	return append(encoded, counts...)
}

// Decode takes time and memory in proportion to its input, whatever that claims.
func Decode(encoded []byte) (*measure.Histogram, error) {
	var h header
	n, err := binary.Decode(encoded, binary.BigEndian, &h)
	counts := encoded[n:]
	if err != nil || h.Cookie != cookie || h.Offset != 0 || h.Figures > 5 || h.Lowest == 0 || h.Highest/2 < h.Lowest || int64(h.Length) > int64(len(counts)) {
		return nil, errBad
	}
	l, to := layoutOf(h), new(measure.Histogram)
	last := l.index(min(h.Highest, 1<<62))
	counts = counts[:h.Length]
	for index := uint64(0); len(counts) > 0; {
		count, n := binary.Varint(counts)
		if n <= 0 || n > 8 || index > last {
			return nil, errBad
		}
		if counts = counts[n:]; count < 0 {
			index += uint64(-count)
			continue
		}
		bucket := &to[measure.Bucket(time.Duration(min(l.middle(index), 1<<62)))]
		*bucket = min(*bucket+count, 1<<54)
		index++
	}
	return to, nil
}
