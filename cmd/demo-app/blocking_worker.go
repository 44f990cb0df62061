package main

import (
	"log/slog"
	"time"

	"github.com/goconsole/goconsole/cmd/demo-app/coop"
)

const sensors = 4

func startBlockingWorker() {
	executor := coop.New("sensors", 1)
	for i := range sensors {
		executor.Spawn("read-sensor", readSensorBlocking, slog.Int("sensor", i))
	}
}

func readSensorBlocking(t *coop.Task) coop.Status {
	time.Sleep(time.Second)
	t.Wake()
	return coop.Pending
}

func startTimedWorker() {
	executor := coop.New("timed-sensors", 1)
	for i := range sensors {
		executor.Spawn("await-sensor", coop.Forever(func() coop.Future { return coop.Sleep(time.Second) }), slog.Int("sensor", i))
	}
}
