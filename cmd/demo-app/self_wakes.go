package main

import (
	"runtime"
	"sync/atomic"
	"time"
)

const orderGap = 100 * time.Millisecond

func startSpinningConsumer() {
	var pending atomic.Int64
	go placeOrders(func() { pending.Add(1) })
	go spinForOrders(&pending)
}

func spinForOrders(pending *atomic.Int64) {
	for {
		for pending.Load() == 0 {
			runtime.Gosched()
		}
		pending.Add(-1)
	}
}

func startWaitingConsumer() {
	orders := make(chan struct{}, 16)
	go placeOrders(func() { orders <- struct{}{} })
	go waitForOrders(orders)
}

func waitForOrders(orders <-chan struct{}) {
	for range orders {
		compute(10 * time.Microsecond)
	}
}

func placeOrders(place func()) {
	for range time.Tick(orderGap) {
		place()
	}
}
