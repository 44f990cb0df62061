package warn_test

import (
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func watchSubject(t *testing.T, scenarios ...string) (*testkit.Process, *testkit.Viewer) {
	subject := testkit.Start(t, append([]string{testkit.Instrumented(t)}, scenarios...)...)
	return subject, testkit.Watch(t, subject.Target)
}

func checkGuilty(t *testing.T, w warn.Warning) {
	t.Helper()
	if line := testkit.SourceLine(t, w); !strings.HasSuffix(line, "// guilty") {
		t.Errorf("%s points at %s: %s", w.Kind, w.Location.Place(), line)
	}
}

func TestRaisedInProgressAndCleared(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		scenario, name string
		kind           warn.Kind
	}{
		{"spin", "main.spin", warn.NeverYielded},
		{"spin-in-leaf", "main.spinInLeaf", warn.NeverYielded},
		{"gosched", "main.waitByYielding", warn.SelfWakes},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			subject, viewer := watchSubject(t)
			viewer.Observe(1)
			subject.Ask("start " + c.scenario)
			w := viewer.Warning(c.kind, c.name)
			if checkGuilty(t, w); !w.Active {
				t.Errorf("not active: %+v", w)
			}
			subject.Ask("mend")
			viewer.Until(func(v *session.View) error {
				return testkit.Expect(len(v.Warnings) > 0 && len(warn.Active(v.Warnings)) == 0, "still:\n%s", testkit.Describe(v.Warnings))
			})
		})
	}
}

func TestHelpingTheCollectorIsNotAYield(t *testing.T) {
	_, viewer := watchSubject(t, "spin-allocating")
	w := viewer.Warning(warn.NeverYielded, "main.spinAllocating")
	if checkGuilty(t, w); w.Message != "task did not yield for 500ms" {
		t.Error(w.Message)
	}
	viewer.Read(func(v *session.View) {
		if polls := testkit.Group(v.Store, w.Name).Totals(v.Now).Polls; v.Runtime.GetGcCycles() < 5 || polls != 1 && v.Now == v.Elapsed {
			t.Errorf("%d polls in %d collections", polls, v.Runtime.GetGcCycles())
		}
	})
}

func TestLongPolls(t *testing.T) {
	_, viewer := watchSubject(t, "bursts")
	if w := viewer.Warning(warn.LongPolls, "main.workInBursts"); w.Location.Function != "main.compute" {
		t.Errorf("it points at %s", w.Location.Function)
	}
}

func TestYieldingBetweenRealWorkIsFine(t *testing.T) {
	_, viewer := watchSubject(t, "cooperative")
	viewer.Observe(1500 * time.Millisecond)
	viewer.Until(func(v *session.View) error {
		wakes := testkit.Group(v.Store, "main.yieldBetweenChunks").Totals(v.Now).SelfWakes
		return testkit.Expect(wakes > 300, "only %d self-wakes", wakes)
	})
	viewer.NoWarnings()
}
