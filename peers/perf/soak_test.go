//go:build linux

package perf_test

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/peers/terminal"
)

var soak = flag.Duration("soak", 0, "run the soak test for this long, such as 20m")

// The console fills its ten minutes of rewind first, so the last two quarters are compared.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("it runs with -soak")
	}
	p := start(t, "jobs", "http-gentle=8", "healthy")
	console := terminal.Start(t, 200, 50, testkit.Console(t), p.Target)
	console.Await(`● live`)
	const samples = 40
	var host, viewer []float64
	for i := range samples {
		console.Type(string("tremsow"[i%7]))
		time.Sleep(*soak / samples)
		_, resident, _ := testkit.Usage(t, console.Process.Pid)
		host, viewer = append(host, p.AskNumber("heap")/1e6), append(viewer, resident/1e6)
	}
	console.Await(`● live`)
	for name, megabytes := range map[string][]float64{"the host's heap": host, "the console": viewer} {
		var quarters []float64
		for quarter := range slices.Chunk(megabytes, samples/4) {
			quarters = append(quarters, slices.Max(quarter))
		}
		if t.Logf("%s, at most, in each quarter: %.1f MB", name, quarters); quarters[3] > 1.15*quarters[2] {
			t.Errorf("%s is still growing", name)
		}
	}
	t.Log(p.Ask("operations"), "operations")
}
