package main

import (
	"runtime"
	"time"
)

const (
	thumbnailWork = 150 * time.Millisecond
	uploadGap     = 500 * time.Millisecond
)

func renderThumbnails() {
	for range time.Tick(uploadGap) {
		compute(thumbnailWork)
	}
}

func renderThumbnailTiles() {
	const tile = time.Millisecond
	for range time.Tick(uploadGap) {
		for range thumbnailWork / tile {
			compute(tile)
			runtime.Gosched()
		}
	}
}
