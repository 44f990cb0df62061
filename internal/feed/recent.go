package feed

import (
	"errors"
	"time"

	"github.com/goconsole/goconsole/internal/decode"
)

// The raw trace is kept for this long, within this size. The latest generation always is.
const (
	rawSpan = 5 * time.Second
	rawSize = 16 << 20
	// A generation lists every goroutine, so a large process keeps fewer.
	rawGoroutines = 100_000
)

// recent holds the latest unbroken run of generations.
type recent struct {
	generations []*decode.Generation
	folded      []time.Time
	size        int
}

// keep takes over g.
func (r *recent) keep(g *decode.Generation, goroutines int, now time.Time) {
	r.generations, r.folded, r.size = append(r.generations, g), append(r.folded, now), r.size+g.Size()
	for n := len(r.generations); n > 1 && (g.AfterGap || r.size > rawSize || n*goroutines > rawGoroutines || now.Sub(r.folded[0]) > rawSpan); n-- {
		r.size -= r.generations[0].Size()
		r.generations[0].Release()
		r.generations, r.folded = r.generations[1:], r.folded[1:]
	}
}

// errNoTrace is returned before the first generation.
var errNoTrace = errors.New("nothing has been traced yet")

// RawTrace returns the last seconds as a file that `go tool trace` opens.
func (f *Feed) RawTrace() (trace []byte, err error) {
	_, _ = f.use(func() {
		trace = make([]byte, 0, f.recent.size)
		for _, g := range f.recent.generations {
			trace = g.AppendTo(trace)
		}
	})
	if len(trace) == 0 {
		return nil, errNoTrace
	}
	return trace, nil
}
