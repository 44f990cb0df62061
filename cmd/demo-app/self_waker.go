package main

import (
	"time"

	"github.com/goconsole/goconsole/cmd/demo-app/coop"
)

func startSelfWaker() {
	coop.New("delays", 1).Spawn("delay", coop.Forever(func() coop.Future { return spinningDelay(time.Second) }))
}

func spinningDelay(d time.Duration) coop.Future {
	deadline := time.Now().Add(d)
	return func(t *coop.Task) coop.Status {
		if time.Now().After(deadline) {
			return coop.Ready
		}
		t.Wake()
		return coop.Pending
	}
}
