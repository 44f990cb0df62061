package hdr_test

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/hdr"
	"github.com/goconsole/goconsole/internal/measure"
)

func sample() *measure.Histogram {
	var h measure.Histogram
	for i := range h {
		h[i] = int64(i % 3 * i * i)
	}
	return &h
}

func TestEveryBucketSurvives(t *testing.T) {
	for _, want := range []*measure.Histogram{sample(), {}} {
		if got, err := hdr.Decode(hdr.Encode(want)); err != nil || *got != *want {
			t.Errorf("%v: %v", err, got)
		}
	}
}

func TestParametersComeFromTheHeader(t *testing.T) {
	// With 3 figures and a lowest value of 1000, values are in units of 512 and the first 2048 slots are one unit each.
	encoded := hdr.Encode(&measure.Histogram{})[:40]
	counts := binary.AppendVarint(binary.AppendVarint(nil, -2000), 7)
	binary.BigEndian.PutUint32(encoded[4:], uint32(len(counts)))
	binary.BigEndian.PutUint32(encoded[12:], 3)
	binary.BigEndian.PutUint64(encoded[16:], 1000)
	h, err := hdr.Decode(append(encoded, counts...))
	if err != nil || h[measure.Bucket(2000*512*time.Nanosecond)] != 7 {
		t.Error(h, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(hdr.Encode(sample()))
	f.Add(hdr.Encode(&measure.Histogram{3}))
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := hdr.Decode(data)
		if err != nil {
			return
		}
		if again, err := hdr.Decode(hdr.Encode(h)); err != nil || *again != *h {
			t.Errorf("%v: %v became %v", err, h, again)
		}
	})
}
