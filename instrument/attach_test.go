package instrument_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/testkit"
)

func awaitAnswer(t *testing.T, subject *testkit.Process, command, want string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		got := subject.Ask(command)
		return testkit.Expect(got == want, "%s is %s, not %s", command, got, want)
	})
}

func TestTracesOnlyWhileWatched(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t))
	if subject.Ask("tracing") != "false" {
		t.Fatal("tracing before anyone attached")
	}
	first, second := testkit.Watch(t, subject.Target), testkit.Watch(t, subject.Target)
	first.Observe(1)
	second.Observe(1)
	first.Close()
	second.Observe(500 * time.Millisecond)
	if subject.Ask("tracing") != "true" {
		t.Fatal("one viewer leaving stopped the other's tracing")
	}
	second.Close()
	awaitAnswer(t, subject, "tracing", "false")
}

func liveGroups(s *store.Store) map[string]int64 {
	live := map[string]int64{}
	for i := range s.Groups {
		if g := &s.Groups[i]; g.IsApp() && g.Census().Live() > 0 {
			live[g.GetName()] = g.Census().Live()
		}
	}
	return live
}

func TestLateAttachShowsEveryGoroutineButOurs(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t), "parked=12000")
	viewer := testkit.Watch(t, subject.Target)
	viewer.Until(func(v *session.View) error {
		live := liveGroups(v.Store)
		return testkit.Expect(maps.Equal(live, map[string]int64{"main.main": 1, "main.park": 12000}), "the application has %v", live)
	})
	viewer.Read(func(v *session.View) {
		listed := 0
		for task := range v.Tasks() {
			if v.Group(task.Group).GetName() != "main.park" {
				continue
			}
			listed++
			if c := task.Counters(v.Now); task.StartSeen || c.Total() != v.Now {
				t.Fatalf("after %v: %+v", v.Now, task)
			}
		}
		if listed != 12000 {
			t.Errorf("%d tasks are listed", listed)
		}
	})
}

// beforeAndAfter runs a scenario both before a viewer attaches, and while one is.
func beforeAndAfter(t *testing.T, scenario string, check func(*session.View) error) {
	t.Run("older than the trace", func(t *testing.T) {
		testkit.Watch(t, testkit.Start(t, testkit.Instrumented(t), scenario).Target).Until(check)
	})
	t.Run("seen to start", func(t *testing.T) {
		subject := testkit.Start(t, testkit.Instrumented(t))
		viewer := testkit.Watch(t, subject.Target)
		viewer.Observe(1)
		subject.Ask("start " + scenario)
		viewer.Until(check)
	})
}

func TestKindsOfWait(t *testing.T) {
	beforeAndAfter(t, "waits", func(v *session.View) error {
		for name, want := range map[string]string{
			"onMutex": "sync.Mutex", "onReadLock": "RWMutex read", "onWriteLock": "RWMutex write", "onWaitGroup": "WaitGroup",
			"onCond": "sync.Cond", "onSend": "chan send", "onReceive": "chan receive", "onNilSend": "nil channel",
			"onNilReceive": "nil channel", "onSelect": "select", "onEmptySelect": "select {}", "onSleep": "sleep",
			"onAccept": "net accept", "onRead": "net read", "onWrite": "net write",
		} {
			task := testkit.Member(v.Store, "main."+name)
			if task == nil {
				return fmt.Errorf("no %s", name)
			}
			if got, at := v.WaitsOn(task), v.Location(task); task.State != measure.Idle || got != want || at.Function != "main."+name {
				return fmt.Errorf("%s is %v on %q in %s", name, task.State, got, at.Function)
			}
		}
		return nil
	})
}

func TestGroupsLookPastLaunchers(t *testing.T) {
	want := map[string]int64{"main.main": 1, "main.eventLoop": 1, "main.twoSteps": 3, "main.poolWorker": 3}
	for _, via := range []string{"WaitGroup", "Timer", "Helper", "NamedHelper", "Pool"} {
		want["main.via"+via+"A"], want["main.via"+via+"B"] = 3, 3
	}
	beforeAndAfter(t, "launchers", func(v *session.View) error {
		live := liveGroups(v.Store)
		names := slices.Collect(maps.Keys(live))
		// The closure given to errgroup has a name of the compiler's choosing.
		if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, "main.init") }); i >= 0 && live[names[i]] == 3 {
			delete(live, names[i])
		}
		return testkit.Expect(maps.Equal(live, want) && len(names) == len(want)+1, "the groups are %v", liveGroups(v.Store))
	})
}

func TestShortTasksAreFoldedIntoTheirGroup(t *testing.T) {
	viewer := testkit.Watch(t, testkit.Start(t, testkit.Instrumented(t), "churn").Target)
	viewer.Until(func(v *session.View) error {
		total := testkit.Group(v.Store, "main.finishAtOnce").Totals(v.Now)
		if listed := len(slices.Collect(v.Tasks())); listed > 1500 {
			t.Fatalf("%d tasks were sent one by one", listed)
		}
		return testkit.Expect(total.Spawned > 50_000 && total.Exited > 50_000 && total.Polls > 50_000, "the group has %+v", total)
	})
}

func TestDetailsOnDemand(t *testing.T) {
	viewer := testkit.Watch(t, testkit.Start(t, testkit.Instrumented(t), "ticking").Target)
	var id uint64
	viewer.Until(func(v *session.View) error {
		task := testkit.Member(v.Store, "main.tick")
		if task != nil {
			id = task.ID
		}
		return testkit.Expect(task != nil, "no ticker")
	})
	viewer.Inspect(id)
	viewer.Until(func(v *session.View) error {
		polls, wakers := measure.HistogramOf(v.Details.GetPollTimes()), v.Details.GetWakers()
		return testkit.Expect(polls.Count() >= 5 && polls.Quantile(0.5) >= 18*time.Microsecond && len(wakers) == 1 &&
			strings.HasSuffix(wakers[0].GetSource().String(), "TIMER"), "details: %v", v.Details)
	})
}

func TestSharesTheTracerWithTheProgram(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t))
	succeed := func(commands ...string) {
		t.Helper()
		for _, command := range commands {
			if answer := subject.Ask(command); answer != "<nil>" {
				t.Fatalf("%s: %s", command, answer)
			}
		}
	}

	viewer := testkit.Watch(t, subject.Target)
	viewer.Observe(1)
	succeed("start-trace", "stop-trace")
	viewer.Observe(700 * time.Millisecond)
	viewer.Until(func(v *session.View) error { return testkit.Expect(v.Now == v.Elapsed, "there was a gap") })
	viewer.Close()
	awaitAnswer(t, subject, "tracing", "false")

	succeed("start-recorder", "start-trace")
	viewer = testkit.Watch(t, subject.Target)
	viewer.Until(func(v *session.View) error {
		return testkit.Expect(strings.Contains(v.Notice, "both") && v.Now == 0, "the notice is %q", v.Notice)
	})
	succeed("stop-trace")
	viewer.Until(func(v *session.View) error {
		return testkit.Expect(v.Notice == "" && v.Now > 0, "after %v, the notice is %q", v.Now, v.Notice)
	})
}
