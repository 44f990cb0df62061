package feed

import (
	"sync/atomic"

	"github.com/goconsole/goconsole/internal/decode"
)

// Inbox is an io.Writer for a trace that never blocks. The runtime buffers
// without limit behind a writer that does, so this drops generations instead.
type Inbox struct {
	decode.Splitter
	// Generations has those that are whole. The writing side may close it.
	Generations chan *decode.Generation

	// dropped is set from a drop until the next generation is passed on.
	dropped bool
	behind  atomic.Bool
}

// NewInbox returns an inbox for a new trace, which holds up to depth generations of up to limit bytes.
func NewInbox(depth, limit int) *Inbox {
	b := &Inbox{Generations: make(chan *decode.Generation, depth)}
	b.Splitter = decode.Splitter{Emit: b.emit, Limit: limit, Oversize: func() error { b.behind.Store(true); return nil }}
	b.Restart()
	return b
}

func (b *Inbox) emit(g *decode.Generation) error {
	g.AfterGap = g.AfterGap || b.dropped
	select {
	case b.Generations <- g:
		b.dropped = false
	default:
		b.dropped = true
		b.behind.Store(true)
		g.Release()
	}
	return nil
}

// Report tells of any drop since it last did, and reports whether there was one.
func (b *Inbox) Report(to *Intake) bool {
	behind := b.behind.Swap(false)
	if behind {
		to.Tell(FellBehind)
	}
	return behind
}
