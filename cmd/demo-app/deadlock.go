package main

import (
	"sync"
	"time"
)

func startTransfers(inOneOrder bool) {
	savings, current := new(sync.Mutex), new(sync.Mutex)
	go transfer(savings, current)
	if inOneOrder {
		go transfer(savings, current)
	} else {
		go transfer(current, savings)
	}
}

func transfer(first, second *sync.Mutex) {
	for ; ; time.Sleep(200 * time.Millisecond) {
		first.Lock()
		time.Sleep(20 * time.Millisecond) // the fraud check
		second.Lock()
		checksum.Add(1)
		second.Unlock()
		first.Unlock()
	}
}
