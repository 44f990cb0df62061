package warn_test

import (
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
)

type fault struct {
	scenario string
	kind     warn.Kind
	name     string
	// cause is part of what the warning must give as the cause.
	cause string
}

func (f fault) check(t *testing.T, viewer *testkit.Viewer) {
	t.Helper()
	w := viewer.Warning(f.kind, f.name)
	if checkGuilty(t, w); !strings.Contains(w.Cause, f.cause) {
		t.Errorf("%s: the cause is %q", f.scenario, w.Cause)
	}
}

// The faults that take time to show, but little CPU, share one process with
// the healthy look-alikes. All of them began before the attach.
func TestSlowFaults(t *testing.T) {
	t.Parallel()
	faults := []fault{
		{"nil-channel", warn.LostWaker, "main.onNilReceive", ""},
		{"stuck-call", warn.BlockingCall, "main.readBytes", ""},
		{"write-lock", warn.Contention, "main.readCache", "main.refreshCache"},
		{"slow-holder", warn.Contention, "main.countUnderLock", "main.flushUnderLock"},
		{"opposite-orders", warn.Deadlock, "main.debit", "main.credit"},
		{"", warn.Deadlock, "main.credit", "main.debit"},
		{"abandoned-senders", warn.Leak, "main.sendResult", "started by main.fetchWithTimeout"},
		{"uncancelled", warn.Leak, "main.watchUntilCancelled", "started by main.subscribe"},
		{"ticking-leak", warn.Leak, "main.sendKeepalives", "faults.go"},
		{"slow-leak", warn.Leak, "main.watchSlowly", "faults.go"},
		{"unclosed-bodies", warn.Leak, "http.(*persistConn).readLoop", "started by main.forgetToClose"},
		{"slow-dependency", warn.PileUp, "main.handleRequest", "faults.go"},
		{"error-path-leak", warn.Leak, "main.awaitClose", "partial.go"},
		{"one-stuck-account", warn.Deadlock, "main.(*account).charge", ""},
		{"slow-reader", warn.Contention, "main.getBriefly", "main.backUp"},
		{"send-under-lock", warn.Deadlock, "main.(*hub).acknowledge", "main.(*hub).broadcast may hold it"},
		{"lock-among-idle", warn.Contention, "main.serveOrIdle", "main.serveOrIdle"},
	}
	scenarios := []string{"healthy", "paced"}
	// An unclosed body leaks the other goroutines of its connection too.
	expected := map[string]bool{"leak http.(*persistConn).writeLoop": true, "leak http.(*conn).serve": true, "lost-waker main.sendResult": true,
		"lost-waker main.debit": true, "lost-waker main.credit": true, "contention main.setBriefly": true}
	for _, f := range faults {
		scenarios, expected[string(f.kind)+" "+f.name] = append(scenarios, strings.Fields(f.scenario)...), true
	}
	_, viewer := watchSubject(t, scenarios...)
	for _, f := range faults {
		f.check(t, viewer)
	}
	viewer.Read(func(v *session.View) {
		for _, w := range v.Warnings {
			if !expected[string(w.Kind)+" "+w.Name] {
				t.Errorf("false alarm: %s", testkit.Describe([]warn.Warning{w}))
			}
		}
	})
}

func TestBusyFaults(t *testing.T) {
	t.Parallel()
	for _, f := range []fault{
		{"empty-default", warn.NeverYielded, "main.selectWithDefault", ""},
		{"bare-loop", warn.NeverYielded, "main.crunch", ""},
		{"closed-channel", warn.NeverYielded, "main.receiveFromClosed", ""},
		{"read-at-end", warn.NeverYielded, "main.retryAtEnd", ""},
		{"gosched-queue", warn.SelfWakes, "main.(*yieldingQueue).take", ""},
		{"tiny-sleep", warn.HotPolling, "main.pollWithTinySleep", ""},
		{"starved-heartbeat", warn.Starved, "http.", "main.crunch held the processors"},
		{"assists", warn.GCAssist, "main.buildGraphs", ""},
	} {
		t.Run(f.scenario, func(t *testing.T) {
			config := warn.DefaultConfig()
			config.Thresholds.GCAssist.Window.Duration = 2 * time.Second // to spare the machine
			subject := testkit.Start(t, testkit.Instrumented(t), f.scenario)
			f.check(t, testkit.WatchWith(t, testkit.Open(t, subject.Target), config))
		})
	}
}

func TestAllowedKindsAndGroupsAreQuiet(t *testing.T) {
	config := warn.DefaultConfig()
	for _, text := range []string{"lost-waker:main.onNil*d", "any:main.onAccept", "deadlock"} {
		var allowance warn.Match
		testkit.Must(t, allowance.UnmarshalText([]byte(text)))
		config.Allow = append(config.Allow, allowance)
	}
	config.Thresholds.Deadlock.Wait.Duration = time.Millisecond
	viewer := testkit.WatchWith(t, testkit.Open(t, testkit.Start(t, testkit.Instrumented(t), "waits").Target), config)
	viewer.Warning(warn.LostWaker, "main.onNilReceive")
	viewer.Read(func(v *session.View) {
		if len(v.Warnings) != 1 {
			t.Error(testkit.Describe(v.Warnings))
		}
	})
}
