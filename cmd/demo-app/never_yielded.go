package main

import "time"

const indexWork = 3 * time.Second

func rebuildIndex() {
	for {
		compute(indexWork)
		time.Sleep(time.Second)
	}
}

func rebuildIndexInSlices() {
	const slice = 2 * time.Millisecond
	for {
		for range indexWork / slice {
			compute(slice)
			time.Sleep(slice)
		}
		time.Sleep(time.Second)
	}
}
