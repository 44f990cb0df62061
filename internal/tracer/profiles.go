package tracer

import (
	"runtime/metrics"
	"runtime/pprof"
	"strings"

	"github.com/goconsole/goconsole/internal/feed"
	"github.com/goconsole/goconsole/internal/fold"
	"github.com/goconsole/goconsole/internal/profile"
)

// fetchProfile gets a profile in the background, if the fold wants one.
func (s *session) fetchProfile(f *fold.Fold) {
	var heapBytes uint64
	heap := []metrics.Sample{{Name: "/gc/scan/total:bytes"}}
	if metrics.Read(heap); heap[0].Value.Kind() == metrics.KindUint64 {
		heapBytes = heap[0].Value.Uint64()
	}
	name := f.WantedProfile(pprof.Lookup(profile.Leaks) != nil, heapBytes)
	if name == "" {
		return
	}
	go func() {
		defer func() {
			if recovered := recover(); recovered != nil {
				s.feed.End(feed.Fault(recovered))
			}
		}()
		var text strings.Builder
		if pprof.Lookup(name).WriteTo(&text, 1) == nil {
			records := profile.Parse(text.String())
			_ = s.feed.Change(func(f *fold.Fold) { f.SetProfile(name, records) }) // if the feed has ended, nobody is asking
		}
	}()
}
