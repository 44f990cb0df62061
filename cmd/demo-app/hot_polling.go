package main

import (
	"sync/atomic"
	"time"
)

func startPollingConsumer() {
	var pending atomic.Int64
	go placeOrders(func() { pending.Add(1) })
	go pollForOrders(&pending)
}

func pollForOrders(pending *atomic.Int64) {
	for {
		for pending.Load() == 0 {
			time.Sleep(100 * time.Microsecond)
		}
		pending.Add(-1)
	}
}
