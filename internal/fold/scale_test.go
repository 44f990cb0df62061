//go:build unix

package fold_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/testkit"
)

// BenchmarkScale folds a trace, and one with ten times as much of one thing.
// Each figure is the larger's over the smaller's, per byte of input, so 1 is in proportion.
func BenchmarkScale(b *testing.B) {
	for _, c := range []struct {
		name  string
		trace func(times int) string
	}{
		{"length", func(times int) string {
			return testkit.Trace(b, testkit.Plain(b), time.Duration(times)*500*time.Millisecond, "http")
		}},
		{"tasks", func(times int) string {
			return testkit.Trace(b, testkit.Plain(b), time.Millisecond, fmt.Sprint("parked=", 20_000*times))
		}},
		{"stacks", func(times int) string {
			return testkit.Trace(b, testkit.Plain(b), 100*time.Millisecond, fmt.Sprint("stacks=", 3000*times))
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			traces := [2][]byte{testkit.Read(b, c.trace(1)), testkit.Read(b, c.trace(10))}
			var cpu, memory [2]float64
			for b.Loop() {
				for i, data := range traces {
					size := float64(len(data))
					memory[i] += float64(testkit.Allocated(func() { cpu[i] += float64(testkit.CPU(func() { foldAndEncode(b, data) })) / size })) / size
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(cpu[1]/cpu[0], "time-ratio")
			b.ReportMetric(memory[1]/memory[0], "allocation-ratio")
		})
	}
}
