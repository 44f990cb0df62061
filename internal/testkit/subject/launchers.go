package main

import (
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

func init() {
	scenarios["launchers"] = func(int) {
		var wg sync.WaitGroup
		var group errgroup.Group
		jobs := make(chan func())
		for range 3 {
			wg.Go(viaWaitGroupA)
			wg.Go(viaWaitGroupB)
			group.Go(func() error { nap(); return nil })
			time.AfterFunc(0, viaTimerA)
			time.AfterFunc(0, viaTimerB)
			startGoroutine(viaHelperA)
			startGoroutine(viaHelperB)
			go safely(viaNamedHelperA)
			go safely(viaNamedHelperB)
			go poolWorker(jobs)
			go poolWorker(jobs)
			go poolWorker(jobs)
			jobs <- viaPoolA
			jobs <- viaPoolB
			go twoSteps()
		}
		go eventLoop([]func(){viaLoopA, viaLoopB})
	}
}

func startGoroutine(f func()) {
	go func() {
		defer func() { _ = recover() }()
		f()
	}()
}

func safely(f func()) {
	defer func() { _ = recover() }()
	f()
}

func poolWorker(jobs <-chan func()) {
	for job := range jobs {
		job()
	}
}

// twoSteps and eventLoop call several functions too, and are not launchers.
func twoSteps() {
	for {
		viaLoopA()
		viaLoopB()
	}
}

func eventLoop(handlers []func()) {
	for i := 0; ; i++ {
		handlers[i%len(handlers)]()
	}
}

func nap()             { time.Sleep(time.Hour) }
func viaWaitGroupA()   { nap() }
func viaWaitGroupB()   { nap() }
func viaTimerA()       { nap() }
func viaTimerB()       { nap() }
func viaHelperA()      { nap() }
func viaHelperB()      { nap() }
func viaNamedHelperA() { nap() }
func viaNamedHelperB() { nap() }
func viaPoolA()        { nap() }
func viaPoolB()        { nap() }
func viaLoopA()        { time.Sleep(10 * time.Millisecond) }
func viaLoopB()        { time.Sleep(10 * time.Millisecond) }
