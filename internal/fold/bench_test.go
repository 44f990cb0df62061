//go:build unix

package fold_test

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/fold"
	"github.com/goconsole/goconsole/internal/testkit"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"golang.org/x/exp/trace"
	"google.golang.org/protobuf/proto"
)

// BenchmarkFold decodes, folds and encodes a trace, and has Go's reader only
// read the same bytes. The two take turns, and are measured in CPU time.
func BenchmarkFold(b *testing.B) {
	for _, load := range []string{"http", "pingpong", "churn", "locks"} {
		b.Run(load, func(b *testing.B) {
			data := testkit.Read(b, testkit.Trace(b, testkit.Plain(b), 3*time.Second, load))
			var ours, theirs time.Duration
			var events, allocations uint64
			for b.Loop() {
				var before, after runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&before)
				ours += testkit.CPU(func() { events += foldAndEncode(b, data) })
				runtime.ReadMemStats(&after)
				allocations += after.Mallocs - before.Mallocs
				theirs += testkit.CPU(func() { readWithLibrary(b, data) })
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(ours)/float64(events), "ns/event")
			b.ReportMetric(float64(theirs)/float64(events), "x/exp-ns/event")
			b.ReportMetric(float64(theirs)/float64(ours), "times-faster")
			b.ReportMetric(float64(allocations)/float64(events), "allocs/event")
		})
	}
}

func foldAndEncode(t testing.TB, data []byte) (events uint64) {
	f := fold.New(&pb.Target{})
	cursor := f.NewCursor()
	testkit.Must(t, testkit.Split(data, func(g *decode.Generation) error {
		err := f.Add(g)
		for more := true; more && err == nil; {
			chunk := cursor.Next()
			more = chunk.GetMore()
			_, err = proto.Marshal(chunk)
		}
		return err
	}))
	return f.Events()
}

func readWithLibrary(t testing.TB, data []byte) {
	reader, err := trace.NewReader(bytes.NewReader(data))
	for err == nil {
		_, err = reader.ReadEvent()
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
}
