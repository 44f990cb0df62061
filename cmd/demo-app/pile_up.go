package main

import (
	"time"
)

// startSearches takes 20 searches a second to a database that can do 10.
func startSearches(patience time.Duration) {
	database := make(chan struct{})
	go func() {
		for range time.Tick(100 * time.Millisecond) {
			<-database
		}
	}()
	go func() {
		for range time.Tick(50 * time.Millisecond) {
			go search(database, patience)
		}
	}()
}

func search(database chan<- struct{}, patience time.Duration) {
	select {
	case database <- struct{}{}:
	case <-time.After(patience):
	}
}
