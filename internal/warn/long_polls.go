package warn

import (
	"fmt"

	"github.com/goconsole/goconsole/internal/format"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func longPolls(p *pass) {
	limits := p.config.Thresholds.LongPolls
	for id, run := range p.lately(limits.Poll.Duration, limits.Window.Duration, pb.EpisodeKind_EPISODE_KIND_POLL) {
		if len(run) < int(limits.Polls.N) {
			continue
		}
		worst := longest(run)
		stack := p.Stack(worst.GetStack())
		p.raise(p.Group(id), Warning{
			Message: "task keeps running for " + format.Duration(limits.Poll.Duration) + " or more without yielding",
			Evidence: fmt.Sprintf("%s in %s, the longest %s%s", counted(run, "such poll"),
				format.Duration(min(limits.Window.Duration, p.Now)), episodeLength(worst), mostlyAt(stack)),
			Task: worst.GetTask(), Stack: stack,
		})
	}
}
