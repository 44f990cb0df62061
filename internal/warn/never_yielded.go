package warn

import (
	"cmp"
	"fmt"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func neverYielded(p *pass) {
	limit := p.config.Thresholds.NeverYielded.Poll.Duration
	message := "task did not yield for " + format.Duration(limit)
	for t := range p.Polling() {
		g, length := p.Group(t.Group), t.OwnPoll(p.Now)
		if !p.judges(g) {
			continue
		}
		if length >= limit {
			stack := p.Stack(cmp.Or(t.HotStack, t.Stack))
			p.raise(g, Warning{
				Message: message, Task: t.ID, Stack: stack, weight: float64(length),
				Evidence: "busy for " + format.AtLeast(t.PollPartial, format.Duration(length)) + " so far" + mostlyAt(stack),
			})
		} else if old := p.standing(g); old != nil && old.Task == t.ID && t.PollPartial && !t.Excused {
			// A gap cut the poll short, and the task has not been seen to yield since.
			p.raise(g, *old)
		}
	}
	for e := range p.justEnded(pb.EpisodeKind_EPISODE_KIND_POLL, limit) {
		length, stack := time.Duration(e.GetLengthNs()), p.Stack(e.GetStack())
		p.raise(p.Group(e.GetGroup()), Warning{
			Message: message, Task: e.GetTask(), Stack: stack, weight: float64(length),
			Evidence: fmt.Sprintf("one poll took %s%s", episodeLength(e), mostlyAt(stack)),
		})
	}
}
