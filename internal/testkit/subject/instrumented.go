//go:build instrumented

package main

import (
	"context"
	"log/slog"
	"strconv"
	"strings"

	"github.com/goconsole/goconsole/instrument"
	"github.com/goconsole/goconsole/instrument/auto"
)

func init() {
	commands["start-error"] = func() any { return auto.Err() }
	scenarios["names"] = useEndlessNames
}

// useEndlessNames gives each of n tasks a name of its own.
func useEndlessNames(n int) {
	huge := slog.String("payload", strings.Repeat("x", 1<<20))
	instrument.Go("huge", func() { select {} }, huge, huge)
	for i := range n {
		name := "order-" + strconv.Itoa(i)
		instrument.Executor(name).Job(context.Background(), name, func() {})()
		if i%10 == 0 {
			instrument.Executor("actors").Spawn(name, slog.Int("n", i)).Finish()
		}
	}
}
