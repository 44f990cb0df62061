package store

import (
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Describe says what happened in an episode, as in "blocked 80ms on sync.Mutex at cache.go:41".
func (s *Store) Describe(e *pb.Episode) string {
	length, at := format.AtLeast(e.GetPartial(), format.Duration(time.Duration(e.GetLengthNs()))), ""
	if place := s.Stack(e.GetStack()).Location().Place(); place != "" {
		at = " at " + place
	}
	switch e.GetKind() {
	case pb.EpisodeKind_EPISODE_KIND_POLL, pb.EpisodeKind_EPISODE_KIND_COMPUTE:
		return "ran " + length + " without yielding" + at
	case pb.EpisodeKind_EPISODE_KIND_SCHEDULED:
		return "waited " + length + " for a processor"
	case pb.EpisodeKind_EPISODE_KIND_QUEUE:
		return "waited " + length + " for a worker"
	default:
		return "blocked " + length + " on " + symbol.WaitName(e.GetWait()) + at
	}
}
