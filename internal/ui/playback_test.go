package ui_test

import (
	"path/filepath"
	"testing"

	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/ui"
)

func TestRecordRewindAndReplay(t *testing.T) {
	screen, subject := attach(t, 120, 24)
	t.Chdir(t.TempDir())
	screen.await(`main\.main`)
	subject.Ask("start spin")
	screen.await(`did not yield`)
	subject.Ask("mend")
	screen.await(`1 cleared`)

	screen.press("N")
	screen.await(`PAUSED`, `did not yield`, `before the latest`)
	screen.press(",")
	screen.await(`PAUSED`, `^No warnings\.$`)
	screen.press("}", "T")
	screen.await(`● live`, `go tool trace goconsole-\S+\.trace`)
	screen.press("R")
	screen.await(`REC`)
	screen.press("R")
	screen.await(`Saved goconsole-\S+\.rec`, `NOT REC`)

	for _, pattern := range []string{"*.rec", "*.trace"} {
		saved, _ := filepath.Glob(pattern)
		replay := open(t, testkit.Open(t, saved[0]), 120, 24, ui.Options{})
		replay.await(`ended`, `Space plays`, `main\.spin`)
		replay.press("n")
		replay.await(`PAUSED`, `did not yield`)
		replay.press(">", ">", " ")
		replay.await(`ended`, `1 cleared`)
	}
}
