package warn

import (
	"fmt"
	"iter"

	"github.com/goconsole/goconsole/internal/format"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func longPolls(p *pass) {
	for id, run := range byGroup(p.episodes(pb.EpisodeKind_EPISODE_KIND_POLL, p.LongPollsWindow, p.LongPollsPoll)) {
		if run.count < p.LongPollsCount {
			continue
		}
		stack := p.Stack(run.longest.GetStack())
		p.raise(p.Group(id), Warning{
			Message: "task keeps running for " + format.Duration(p.LongPollsPoll) + " or more without yielding",
			Evidence: fmt.Sprintf("%s in %s, the longest %s%s", format.Plural(run.count, "such poll"),
				format.Duration(min(p.LongPollsWindow, p.Now)), episodeLength(run.longest), mostlyAt(stack)),
			Task: run.longest.GetTask(), Stack: stack,
		})
	}
}

// episodeRun sums up the episodes of one group.
type episodeRun struct {
	count   int64
	longest *pb.Episode
}

func byGroup(episodes iter.Seq[*pb.Episode]) map[uint32]episodeRun {
	runs := map[uint32]episodeRun{}
	for e := range episodes {
		run := runs[e.GetGroup()]
		if run.count++; e.GetLengthNs() > run.longest.GetLengthNs() {
			run.longest = e
		}
		runs[e.GetGroup()] = run
	}
	return runs
}
