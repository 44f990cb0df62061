package main_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
)

// hurried shortens the rules' windows, and nothing else. The rules' own tests use the defaults.
func hurried(t *testing.T, scenarios ...string) *testkit.Viewer {
	config := warn.DefaultConfig()
	limits := &config.Thresholds
	limits.Leak.Window.Duration, limits.PileUp.Window.Duration = 5*time.Second, 5*time.Second
	limits.Deadlock.Wait.Duration, limits.Contention.Window.Duration, limits.GCAssist.Window.Duration = 2*time.Second, 2*time.Second, 2*time.Second
	demo := testkit.Start(t, append([]string{testkit.Demo(t)}, scenarios...)...)
	return testkit.WatchWith(t, testkit.Open(t, demo.Target), config)
}

// gentle lists the scenarios that can share a process without causing each other's warnings.
var gentle = []string{"hot-polling", "lost-waker", "blocking-call", "leak", "pile-up", "contention", "deadlock", "long-polls"}

var greedy = []string{"never-yielded", "self-wakes", "starved", "gc-assist"}

func TestEveryWarningHasAScenarioAndATwin(t *testing.T) {
	listed := strings.Fields(testkit.Run(t, testkit.Demo(t), "--list").Stdout)
	for _, kind := range warn.Kinds() {
		if strings.HasSuffix(string(kind), "-future") {
			continue // Go has none, and the tokio fixture has both
		}
		name := strings.Replace(string(kind), "queue-backlog", "pool-backlog", 1)
		if !slices.Contains(listed, name) || !slices.Contains(listed, name+"-fixed") {
			t.Errorf("%s is not listed with its twin", name)
		}
		if !slices.Contains(slices.Concat(gentle, greedy), name) && kind != warn.QueueBacklog {
			t.Errorf("%s is not tested", name)
		}
	}
}

func TestGentleFaults(t *testing.T) {
	t.Parallel()
	var twins []string
	for _, name := range gentle {
		twins = append(twins, name+"-fixed")
	}
	faulty, mended := hurried(t, gentle...), hurried(t, twins...)
	for _, name := range gentle {
		faulty.Warning(warn.Kind(name), "main.")
	}
	mended.Observe(6 * time.Second)
	mended.NoWarnings()
}

func TestGreedyFaults(t *testing.T) {
	for _, name := range greedy {
		t.Run(name, func(t *testing.T) { hurried(t, name).Warning(warn.Kind(name), "") })
	}
	t.Run("twins", func(t *testing.T) {
		viewer := hurried(t, "never-yielded-fixed", "self-wakes-fixed", "starved-fixed", "gc-assist-fixed")
		viewer.Observe(2500 * time.Millisecond)
		viewer.NoWarnings()
	})
}
