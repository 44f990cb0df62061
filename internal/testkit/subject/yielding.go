package main

import (
	"cmp"
	"runtime"
	"time"
)

func init() {
	scenarios["spin"] = func(n int) {
		for range cmp.Or(n, 1) {
			go spin()
		}
	}
	scenarios["spin-allocating"] = func(int) { go spinAllocating() }
	scenarios["spin-in-leaf"] = func(int) { go spinInLeaf() }
	scenarios["gosched"] = func(int) { go waitByYielding() }
	scenarios["bursts"] = func(int) { go workInBursts() }
	scenarios["cooperative"] = func(int) { go yieldBetweenChunks() }
}

func spin() {
	for !mended.Load() { // guilty
	}
	select {}
}

func spinAllocating() {
	for {
		sink.Store(new(make([]*[64]byte, 1<<14))) // guilty
	}
}

func waitByYielding() {
	for !mended.Load() {
		runtime.Gosched() // guilty
		operations.Add(1)
	}
}

func workInBursts() {
	for {
		compute(150 * time.Millisecond)
		time.Sleep(50 * time.Millisecond)
	}
}

func yieldBetweenChunks() {
	for {
		compute(500 * time.Microsecond)
		runtime.Gosched()
	}
}

func spinInLeaf() {
	leaf()
	select {}
}

// leaf needs no frame, so the tracer misses its caller when it is preempted.
// Its loop starts at its first instruction, so a sample can have either line.
//
//go:noinline
func leaf() { // guilty
	for !mended.Load() { // guilty
	}
}
