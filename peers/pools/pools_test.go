// Package pools_test runs the executor API on other people's pools, and times it beside OpenTelemetry.
package pools_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/panjf2000/ants/v2"
	"github.com/goconsole/goconsole/instrument"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/sourcegraph/conc/pool"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func watchSelf(t testing.TB) *testkit.Viewer {
	server, err := instrument.Start(instrument.WithCPUBudget(1))
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, server.Close()) })
	viewer := testkit.Watch(t, server.Addrs()[0].String())
	viewer.Observe(1)
	return viewer
}

func TestAnts(t *testing.T) {
	testkit.CheckPool(t, watchSelf(t), "ants", func(jobs []func()) {
		workers, err := ants.NewPool(2)
		testkit.Must(t, err)
		defer workers.Release()
		var done sync.WaitGroup
		for _, job := range jobs {
			done.Add(1)
			testkit.Must(t, workers.Submit(func() { defer done.Done(); job() }))
		}
		done.Wait()
	})
}

func TestConc(t *testing.T) {
	testkit.CheckPool(t, watchSelf(t), "conc", func(jobs []func()) {
		workers := pool.New().WithMaxGoroutines(2)
		for _, job := range jobs {
			workers.Go(job)
		}
		workers.Wait()
	})
}

func TestJobsThatAntsRejectsLeaveTheBooks(t *testing.T) {
	const executor instrument.Executor = "strict"
	viewer, release := watchSelf(t), make(chan struct{})
	workers, err := ants.NewPool(1, ants.WithNonblocking(true))
	testkit.Must(t, err)
	defer workers.Release()
	testkit.Must(t, workers.Submit(executor.Job(t.Context(), "maybe", func() { <-release })))
	for range 3 {
		if err := workers.Submit(executor.Job(t.Context(), "maybe", func() {})); !errors.Is(err, ants.ErrPoolOverload) {
			t.Fatal(err)
		}
	}
	close(release)
	viewer.Until(func(v *session.View) error {
		work := testkit.Group(v.Store, "maybe").Stats.GetWork()
		return testkit.Expect(work.GetFinished() == 1 && work.GetDropped() == 3 && work.GetQueued() == 0, "%v", work)
	})
	viewer.NoWarnings()
}

func holdAnts(release <-chan struct{}) func() { return func() { <-release } }
func holdConc(release <-chan struct{}) func() { return func() { <-release } }

func TestUnwrappedPoolsAreLookedPast(t *testing.T) {
	viewer, release := watchSelf(t), make(chan struct{})
	defer close(release)
	workers, err := ants.NewPool(2)
	testkit.Must(t, err)
	defer workers.Release()
	testkit.Must(t, workers.Submit(holdAnts(release)))
	pool.New().WithMaxGoroutines(2).Go(holdConc(release))
	viewer.Until(func(v *session.View) error {
		var names string
		for _, g := range v.Groups {
			if g.Census().Live() > 0 {
				names += g.GetName() + " "
			}
		}
		return testkit.Expect(strings.Contains(names, "holdAnts") && strings.Contains(names, "holdConc"), "the groups are %s", names)
	})
}
