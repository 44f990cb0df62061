package main

import (
	"io"
	"sync"
	"time"
)

func init() {
	scenarios["waves"] = func(int) {
		must(recorder.Start())
		go waves()
		finished = wavesDone
	}
}

var wavesDone = make(chan struct{})

// waves starts and ends thousands of goroutines, over many short generations.
func waves() {
	defer close(wavesDone)
	for wave := range 6 {
		release := make(chan struct{})
		var ended sync.WaitGroup
		for range 2 {
			for range 1500 * (1 + wave%3) {
				ended.Go(func() { park(release) })
			}
			endGeneration()
		}
		if wave < 5 {
			close(release)
			endGeneration()
			ended.Wait()
		}
		endGeneration()
	}
}

func endGeneration() {
	time.Sleep(5 * time.Millisecond)
	_, err := recorder.WriteTo(io.Discard)
	must(err)
}
