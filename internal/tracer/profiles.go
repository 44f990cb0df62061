package tracer

import (
	"runtime/metrics"
	"runtime/pprof"
	"strings"

	"github.com/goconsole/goconsole/internal/profile"
)

// ownProfiles are those of this process.
type ownProfiles struct{}

func (ownProfiles) Facts() (hasLeakProfile bool, heapBytes uint64) {
	heap := []metrics.Sample{{Name: "/gc/scan/total:bytes"}}
	if metrics.Read(heap); heap[0].Value.Kind() != metrics.KindUint64 {
		return false, 0
	}
	return pprof.Lookup(profile.Leaks) != nil, heap[0].Value.Uint64()
}

func (ownProfiles) Profile(name string) (string, error) {
	var text strings.Builder
	err := pprof.Lookup(name).WriteTo(&text, 1)
	return text.String(), err
}
