package main

import (
	"sync/atomic"
	"time"
)

// checksum keeps the compiler from dropping the work.
var checksum atomic.Uint64

// compute keeps a processor busy for d.
func compute(d time.Duration) {
	sum := checksum.Load()
	for end := time.Now().Add(d); time.Now().Before(end); {
		for i := range uint64(2000) {
			sum = sum*31 + i
		}
	}
	checksum.Store(sum)
}
