package fold_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/fold"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/testkit"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"google.golang.org/protobuf/proto"
)

// TestAnyViewerEndsUpWithTheSnapshot has viewers skip updates, stop between
// chunks and reconnect at random, while tasks come and go in their thousands.
func TestAnyViewerEndsUpWithTheSnapshot(t *testing.T) {
	data := testkit.Read(t, testkit.Trace(t, testkit.Plain(t), 0, "waves", "launchers", "http-gentle"))
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := fold.New(&pb.Target{})
		type viewer struct {
			store  *store.Store
			cursor *fold.Cursor
		}
		viewers := make([]viewer, 5)
		for i := range viewers {
			viewers[i] = viewer{store.New(), f.NewCursor()}
		}
		generations := 0
		testkit.Must(t, testkit.Split(data, func(g *decode.Generation) error {
			if generations++; seed > 0 && random.IntN(8) == 0 {
				return nil // dropped, and the next is told so
			}
			g.AfterGap = g.AfterGap || seed > 0
			testkit.Must(t, f.Add(g))
			for i := range viewers {
				v := &viewers[i]
				if random.IntN(12) == 0 {
					v.cursor = f.NewCursor()
				}
				for range random.IntN(2+i) * random.IntN(2) {
					chunk := v.cursor.Next()
					if size := proto.Size(chunk); size > 1<<20 {
						t.Errorf("a chunk has %d bytes", size)
					}
					testkit.Must(t, v.store.Apply(chunk))
				}
			}
			return nil
		}))
		fresh := store.New()
		testkit.Must(t, catchUp(fresh, f.NewCursor()))
		want := describe(fresh)
		if generations < 20 || len(want) < 2000 {
			t.Fatalf("only %d generations and %d entries", generations, len(want))
		}
		for i, v := range viewers {
			for range 2 { // the first may have begun before the last generation
				testkit.Must(t, catchUp(v.store, v.cursor))
			}
			if got := describe(v.store); !maps.Equal(got, want) {
				t.Errorf("seed %d, viewer %d: %s", seed, i, firstDifference(got, want))
			}
		}
	}
}

func describe(s *store.Store) map[string]string {
	all := map[string]string{"clock": fmt.Sprint(s.Now, s.Elapsed, s.Resumed, s.Runtime.GetEvents(), s.Runtime.GetProcBusyNs())}
	for t := range s.Tasks() {
		if t.State != measure.Done {
			all[fmt.Sprint("task ", t.ID)] = fmt.Sprint(s.Group(t.Group).GetName(), t.State, t.Counters(s.Now), t.Site, s.Location(t).Path())
		}
	}
	for i := range s.Groups {
		all[fmt.Sprint("group ", i)] = fmt.Sprint(s.Groups[i].GetName(), s.Groups[i].Totals(s.Now), s.Groups[i].Census())
	}
	for i := range s.Sites {
		all[fmt.Sprint("site ", i)] = fmt.Sprint(s.Sites[i].Totals(s.Now), s.Sites[i].Stats.GetWaiters(), s.Sites[i].Longest(s.Now))
	}
	return all
}

func firstDifference(got, want map[string]string) string {
	for _, keys := range []map[string]string{want, got} {
		for key := range keys {
			if got[key] != want[key] {
				return fmt.Sprintf("%s is\n%q, and in a snapshot\n%q", key, got[key], want[key])
			}
		}
	}
	return ""
}
