package measure_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/measure"
)

func TestBucketsFollowTheProtocol(t *testing.T) {
	for i := range measure.Buckets {
		start := time.Duration(8+i%8)<<(i/8+6) - 512
		if measure.BucketStart(i) != start || int(measure.Bucket(start)) != i || i > 0 && int(measure.Bucket(start-1)) != i-1 {
			t.Errorf("bucket %d starts at %d, not %d", i, measure.BucketStart(i), start)
		}
	}
	if got := measure.Bucket(1000 * time.Hour); got != measure.Buckets-1 {
		t.Errorf("a very long time is in bucket %d", got)
	}
}

func TestQuantilesAreWithinABucket(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var h measure.Histogram
	durations := make([]time.Duration, 1000)
	for i := range durations {
		durations[i] = 10*time.Microsecond + time.Duration(random.ExpFloat64()*1e6)
		h.Record(durations[i])
	}
	slices.Sort(durations)
	for _, rank := range []int{1, 500, 990, 1000} {
		got, want := measure.HistogramOf(h.Proto()).Quantile(float64(rank)/1000), durations[rank-1]
		if (got - want).Abs() > want/14 {
			t.Errorf("rank %d is %v, not %v", rank, got, want)
		}
	}
}
