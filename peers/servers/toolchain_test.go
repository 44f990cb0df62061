package servers_test

import (
	"strings"
	"testing"

	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
)

// nextGo returns the subject as built by the next release of Go.
func nextGo(t *testing.T) string {
	return testkit.BuildWith(t, []string{"GOTOOLCHAIN=go1.27.3"}, testkit.SubjectPackage, "-tags=instrumented")
}

func TestTheLeakProfileProvesALostWaker(t *testing.T) {
	experiment := testkit.BuildWith(t, []string{"GOEXPERIMENT=goroutineleakprofile"}, testkit.SubjectPackage, "-tags=instrumented")
	for name, binary := range map[string]string{"Go 1.27": nextGo(t), "Go 1.26 with the experiment": experiment} {
		t.Run(name, func(t *testing.T) {
			viewer := testkit.Watch(t, testkit.Start(t, binary, "unreachable", "nil-channel", "bare-loop").Target)
			w := viewer.Warning(warn.LostWaker, "main.sendResult")
			if line := testkit.SourceLine(t, w); !strings.Contains(w.Evidence, "goroutineleak") || !strings.HasSuffix(line, "// guilty") {
				t.Errorf("%s: %s", line, w.Evidence)
			}
			if w := viewer.Warning(warn.LostWaker, "main.onNilReceive"); !strings.Contains(w.Evidence, "nil channel") {
				t.Error(w.Evidence)
			}
			viewer.Warning(warn.NeverYielded, "main.crunch")
		})
	}
}
