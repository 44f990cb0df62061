package ui_test

import (
	"testing"

	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/ui"
)

func attachToDemo(t *testing.T, width, height int, scenarios ...string) *terminal {
	demo := testkit.Start(t, append([]string{testkit.Demo(t)}, scenarios...)...)
	return open(t, testkit.Open(t, demo.Target), width, height, ui.Options{})
}

func TestExecutors(t *testing.T) {
	t.Parallel()
	screen := attachToDemo(t, 160, 30, "healthy", "pool-backlog")
	screen.press("e")
	screen.await(`BUSY +WORKERS +QUEUED▼ +DEPTH +DONE/S +RATE +WAIT-P50 +WAIT-P99 +RUN-P50 +RUN-P99`,
		`^! uploads +job +2 .*\d\d .*█`, `^orders +channel +\d+/64`, `^api +job`)
	screen.awaitSelected(`uploads`)
	screen.press("Enter", "/", "worker", "Enter")
	screen.await(`Executors › uploads`, `j\d+ +! store-upload +scheduled +a worker`)
	screen.press("G", "Enter")
	screen.await(`^fields +upload=\d+`, `^started by +task \d+ main\.acceptUploads`)
}
