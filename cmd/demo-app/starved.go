package main

import (
	"runtime"
	"time"

	"github.com/goconsole/goconsole/instrument"
)

// startBatch runs reports beside the service, on the given number of goroutines for each processor.
func startBatch(perProcessor float64) {
	startService()
	for range max(int(perProcessor*float64(runtime.GOMAXPROCS(0))), 1) {
		instrument.Go("monthly-report", crunchReports, instrument.Blocking())
	}
}

func crunchReports() {
	for {
		compute(time.Second)
	}
}
