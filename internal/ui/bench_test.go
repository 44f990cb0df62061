//go:build unix

package ui_test

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/ui"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// crowded shows 100,000 tasks, with an update each second if live.
func crowded(b *testing.B, live bool) *terminal {
	crowd := testkit.Crowd{Tasks: 100_000, Groups: 500, Active: 200}
	screen := open(b, &source.Source{Live: live, Stream: func(ctx context.Context, sink source.Sink) (err error) {
		for second := 1; err == nil && ctx.Err() == nil && (live || second < 60); second++ {
			u := crowd.Update(time.Duration(second) * time.Second)
			for tasks := range slices.Chunk(u.GetTasks(), 10_000) {
				u.Tasks, u.More = tasks, true
				err = cmp.Or(err, sink(u))
				u = &pb.Update{ElapsedNs: u.GetElapsedNs(), ObservedNs: u.GetObservedNs()}
			}
			if err = cmp.Or(err, sink(u)); live && second > 3 {
				time.Sleep(time.Second)
			}
		}
		return err
	}}, 200, 50, ui.Options{})
	screen.press("t")
	screen.await(`100k tasks`, `─ Tasks`, `ended|live`)
	time.Sleep(200 * time.Millisecond)
	screen.quiet.Store(true)
	return screen
}

// strike returns when a key has been drawn.
func (s *terminal) strike(key tcell.Key, r rune) {
	select {
	case <-s.shown:
	default:
	}
	testkit.Must(s.t, s.PostEvent(tcell.NewEventKey(key, r, 0)))
	select {
	case <-s.shown:
	case err := <-s.ended:
		s.t.Fatal("the console ended: ", err)
	}
}

// BenchmarkKeys gives the mean and the worst time from a key to its frame, at 200x50.
func BenchmarkKeys(b *testing.B) {
	screen := crowded(b, false)
	for _, action := range []struct{ name, setUp, keys string }{
		{"move", "t", "j"}, {"sort", "t", "l"}, {"invert", "t", "i"}, {"groups", "", "o"}, {"warnings", "", "w"}, {"waits", "", "r"},
		{"executors", "", "e"}, {"tree", "", "s"}, {"runtime", "", "m"}, {"filter", "t/", "worker1 busy>1ms\x15"},
	} {
		b.Run(action.name, func(b *testing.B) {
			for _, r := range action.setUp {
				screen.strike(tcell.KeyRune, r)
			}
			var worst time.Duration
			for i := 0; b.Loop(); i++ {
				began, r, key := time.Now(), rune(action.keys[i%len(action.keys)]), tcell.KeyRune
				if r == '\x15' {
					key = tcell.KeyCtrlU
				}
				screen.strike(key, r)
				worst = max(worst, time.Since(began))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "mean-ms")
			b.ReportMetric(worst.Seconds()*1000, "worst-ms")
		})
	}
}

func BenchmarkIdleConsole(b *testing.B) {
	crowded(b, true)
	time.Sleep(2 * time.Second)
	used := testkit.CPU(func() {
		for b.Loop() {
			time.Sleep(10 * time.Second)
		}
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*float64(used)/float64(b.Elapsed()), "%-of-a-core")
}
