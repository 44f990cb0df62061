package main

import (
	"time"

	"github.com/goconsole/goconsole/cmd/demo-app/coop"
)

func startStream(budgeted bool) {
	name := "greedy"
	if budgeted {
		name = "budgeted"
	}
	executor := coop.New(name, 1)
	executor.Spawn("heartbeat", coop.Forever(func() coop.Future { return coop.Sleep(100 * time.Millisecond) }))
	executor.Spawn("drain-stream", func(t *coop.Task) coop.Status {
		// The stream always has another message.
		for !budgeted || t.Spend() {
			compute(5 * time.Microsecond)
		}
		return coop.Pending
	})
}
