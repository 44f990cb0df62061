package measure

import (
	"math"
	"slices"
	"time"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Buckets is the size of a histogram. The last one starts at about 34 minutes.
const Buckets = 256

// A float's exponent and first three bits are a logarithmic scale with eight
// steps to the octave, and quicker to get than a count of leading zeros.
const (
	fractionBitsDropped = 52 - 3
	// offset makes the scale start at zero, in steps of the tracer's 64 ns.
	offset      = 512
	firstBucket = (1023 + 9) << 3
)

// Histogram counts durations in buckets about an eighth as wide as they are long.
type Histogram [Buckets]int64

// Bucket returns the index for d, which must not be negative.
func Bucket(d time.Duration) uint8 {
	if i := math.Float64bits(float64(d+offset))>>fractionBitsDropped - firstBucket; i < Buckets {
		return uint8(i)
	}
	return Buckets - 1
}

// BucketStart returns the shortest duration in bucket i.
func BucketStart(i int) time.Duration {
	return time.Duration(math.Float64frombits(uint64(i+firstBucket)<<fractionBitsDropped)) - offset
}

// BucketMiddle returns the duration that stands for those in bucket i.
func BucketMiddle(i int) time.Duration { return (BucketStart(i) + BucketStart(i+1)) / 2 }

// Record counts d.
func (h *Histogram) Record(d time.Duration) { h[Bucket(d)]++ }

// Add counts the durations of a histogram from the protocol.
func (h *Histogram) Add(other *pb.Histogram) {
	for i, n := range other.GetCounts() {
		h[min(int(other.GetFirstBucket())+i, Buckets-1)] += max(n, 0)
	}
}

// Merge counts the durations of another histogram.
func (h *Histogram) Merge(other *Histogram) {
	for i, n := range other {
		h[i] += n
	}
}

// Sub removes the durations of an earlier state of the same histogram.
func (h *Histogram) Sub(earlier *Histogram) {
	for i, n := range earlier {
		h[i] = max(h[i]-n, 0)
	}
}

// HistogramOf converts from the protocol.
func HistogramOf(h *pb.Histogram) *Histogram {
	dense := new(Histogram)
	dense.Add(h)
	return dense
}

// Count is the number of durations.
func (h *Histogram) Count() (total int64) {
	for _, n := range h {
		total += n
	}
	return total
}

// Range returns the buckets from the first in use to the one after the last.
func (h *Histogram) Range() (first, end int) {
	end = Buckets
	for end > 0 && h[end-1] == 0 {
		end--
	}
	for first < end && h[first] == 0 {
		first++
	}
	return first, end
}

// Quantile returns the middle of the bucket that holds quantile q, or 0 if h is empty.
func (h *Histogram) Quantile(q float64) time.Duration {
	rank := max(1, int64(math.Ceil(q*float64(h.Count()))))
	for i, n := range h {
		if rank -= n; rank <= 0 {
			return BucketMiddle(i)
		}
	}
	return 0
}

// Proto converts to the protocol. An empty histogram is nil.
func (h *Histogram) Proto() *pb.Histogram {
	first, end := h.Range()
	if first == end {
		return nil
	}
	return &pb.Histogram{FirstBucket: uint32(first), Counts: slices.Clone(h[first:end])}
}
