package main

import "time"

// quotePrices gives up on each supplier before it answers. With no room in the
// channel, the supplier's goroutine then waits for ever to send.
func quotePrices(room int) {
	for range time.Tick(100 * time.Millisecond) {
		quote := make(chan int, room)
		go askSupplier(quote)
		select {
		case <-quote:
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func askSupplier(quote chan<- int) {
	time.Sleep(50 * time.Millisecond)
	quote <- 42
}
