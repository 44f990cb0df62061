package fold_test

import (
	"flag"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/fold"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/testkit"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

var moreTraces = flag.String("traces", "", "a pattern of more trace files to compare with the oracle")

func TestMain(m *testing.M) { testkit.Main(m) }

// catchUp applies one whole update.
func catchUp(s *store.Store, c *fold.Cursor) error {
	for {
		chunk := c.Next()
		if err := s.Apply(chunk); err != nil || !chunk.GetMore() {
			return err
		}
	}
}

// load folds a trace into a store, and returns the counters of every goroutine too.
func load(t testing.TB, data []byte) (*store.Store, map[uint64]measure.Counters) {
	t.Helper()
	f, s, totals := fold.New(&pb.Target{}), store.New(), map[uint64]measure.Counters{}
	add := func(id uint64, counters measure.Counters) {
		counters.Add(new(totals[id]))
		totals[id] = counters
	}
	f.OnExit(add)
	cursor := f.NewCursor()
	testkit.Must(t, testkit.Split(data, func(g *decode.Generation) error {
		testkit.Must(t, f.Add(g))
		return catchUp(s, cursor)
	}))
	for task := range s.Tasks() {
		if task.State != measure.Done {
			add(task.ID, task.Counters(s.Now))
		}
	}
	return s, totals
}

func TestAgreesWithOracle(t *testing.T) {
	for name, scenario := range map[string][]string{
		"GC stress":         {"gc"},
		"iter.Pull":         {"pull"},
		"system calls":      {"syscalls"},
		"GOMAXPROCS":        {"procs", "cooperative", "bursts", "syscalls", "ticking=20"},
		"HTTP":              {"http=8"},
		"locks and spawns":  {"locks", "churn"},
		"idle, generations": {"parked=500", "ticking=5", "launchers"},
	} {
		t.Run(name, func(t *testing.T) {
			span := 250 * time.Millisecond
			if len(scenario) > 2 {
				span = 1200 * time.Millisecond
			}
			compareWithOracle(t, testkit.Trace(t, testkit.Plain(t), span, scenario...))
		})
	}
	t.Run("cgo callbacks", func(t *testing.T) {
		if enabled, _ := exec.Command("go", "env", "CGO_ENABLED").Output(); strings.TrimSpace(string(enabled)) != "1" {
			t.Skip("there is no C compiler")
		}
		subject := testkit.Build(t, testkit.SubjectPackage, "-tags=callbacks")
		compareWithOracle(t, testkit.Trace(t, subject, 1200*time.Millisecond, "cgo"))
	})
	paths, err := filepath.Glob(*moreTraces)
	testkit.Must(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { compareWithOracle(t, path) })
	}
}

func compareWithOracle(t *testing.T, path string) {
	data := testkit.Read(t, path)
	s, got := load(t, data)
	want, pushed := readOracle(t, data)
	if len(got) != len(want) {
		t.Fatalf("the fold has %d goroutines, and the oracle %d", len(got), len(want))
	}
	var all, grouped measure.Counters
	var worst float64
	for id, w := range want {
		g := got[id]
		all.Add(&g)
		check := func(what string, got, want, slack int64) {
			off := math.Abs(float64(got - want))
			if off > float64(slack) {
				worst = max(worst, off/float64(want))
			}
			if off > max(0.01*float64(want), float64(slack)) {
				t.Errorf("goroutine %d: %s is %d, and the oracle has %d", id, what, got, want)
			}
		}
		// Go's reader moves each event that ties a nanosecond on, and so a run of ties further.
		tieSlack := int64(time.Microsecond+pushed) + 4*w.Polls
		for state := range w.Time {
			check(measure.State(state).String(), int64(g.Time[state]), int64(w.Time[state]), tieSlack)
		}
		check("longest poll", int64(g.LongestPoll), int64(w.LongestPoll), tieSlack)
		check("polls", g.Polls, w.Polls, 0)
		check("wakes", g.Wakes, w.Wakes, 0)
		check("self-wakes", g.SelfWakes, w.SelfWakes, 0)
		check("long polls", g.LongPolls, w.LongPolls, 0)
	}
	for i := range s.Groups {
		grouped.Add(new(s.Groups[i].Totals(s.Now).Counters))
	}
	if grouped != all {
		t.Errorf("the groups add up to %+v, and the goroutines to %+v", grouped, all)
	}
	t.Logf("%d goroutines, %d polls, worst difference %.4f%% beyond %v", len(want), all.Polls, 100*worst, time.Microsecond+pushed)
}
