package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/goconsole/goconsole/instrument"
	"golang.org/x/sync/errgroup"
)

const uploads instrument.Executor = "uploads"

// acceptUploads takes 20 a second, each of which needs a worker for 200 ms.
func acceptUploads(workers int) {
	// The queue has an end, so that the demo can be left running.
	queue := make(chan func() error, 2000)
	go dispatchUploads(queue, workers)
	for id := 1; ; id++ {
		queue <- uploads.JobErr(context.Background(), "store-upload", storeUpload, slog.Int("upload", id))
		time.Sleep(50 * time.Millisecond)
	}
}

func dispatchUploads(queue <-chan func() error, workers int) {
	var pool errgroup.Group
	pool.SetLimit(workers)
	for job := range queue {
		pool.Go(job)
	}
}

func storeUpload() error {
	time.Sleep(200 * time.Millisecond) // the object store
	return nil
}
