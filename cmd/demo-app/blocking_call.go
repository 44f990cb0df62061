package main

import (
	"log"
	"os"
	"time"
)

// startLogShipper writes to a pipe that nobody reads. Asking a file for its
// descriptor makes its calls block a thread, and deadlines stop working.
func startLogShipper(mended bool) {
	r, w, err := os.Pipe()
	if err != nil {
		log.Fatal(err)
	}
	if !mended {
		w.Fd()
	}
	go shipLogs(r, w)
}

func shipLogs(r, w *os.File) {
	defer func() { _ = r.Close() }()
	for batch := make([]byte, 1<<20); ; {
		// A batch that cannot be sent in time is dropped.
		_ = w.SetWriteDeadline(time.Now().Add(200 * time.Millisecond))
		_, _ = w.Write(batch)
	}
}
