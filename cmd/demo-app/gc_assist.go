package main

import (
	"runtime"
	"sync/atomic"
	"time"
)

type entry struct{ left, right *entry }

// catalogue is a large heap of pointers, which makes each collection long.
var (
	catalogue atomic.Pointer[entry]
	lastPage  atomic.Pointer[[]*entry]
)

func newCatalogue(depth int) *entry {
	if depth == 0 {
		return nil
	}
	return &entry{newCatalogue(depth - 1), newCatalogue(depth - 1)}
}

func startExports(export func()) {
	catalogue.Store(newCatalogue(20))
	for range runtime.GOMAXPROCS(0) {
		go export()
	}
}

const pageSize = 1 << 18

func exportWithNewPages() {
	for {
		page := make([]*entry, pageSize)
		lastPage.Store(&page)
		time.Sleep(time.Microsecond)
	}
}

func exportWithOnePage() {
	page := make([]*entry, pageSize)
	for range time.Tick(5 * time.Millisecond) {
		clear(page)
	}
}
