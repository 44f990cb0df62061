package warn

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/setting"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func starved(p *pass) {
	limits := p.config.Thresholds.Starved
	victims, blamed := map[uint32]*pb.Episode{}, map[uint32]bool{}
	waits := p.lately(limits.Wait.Duration, limits.Window.Duration, pb.EpisodeKind_EPISODE_KIND_SCHEDULED)
	for id, run := range waits {
		if len(run) >= int(limits.Waits.N) {
			victims[id] = mostBlaming(run)
			blamed[victims[id].GetCauseGroup()] = blamed[victims[id].GetCauseGroup()] || victims[id].GetCauseGroup() != id
		}
	}
	for id, typical := range victims {
		g, holder := p.Group(id), typical.GetCauseGroup()
		if holder == id && (blamed[id] || g.GetBlocking()) {
			continue // CPU-bound tasks wait for each other, and that is not the harm
		}
		w := Warning{
			Message: "task waits " + format.Duration(limits.Wait.Duration) + " or more for a processor", Task: typical.GetTask(),
			Evidence: fmt.Sprintf("%s in %s, the longest %s", counted(waits[id], "such wait"),
				format.Duration(min(limits.Window.Duration, p.Now)), episodeLength(longest(waits[id]))),
			Stack: p.Stack(typical.GetStack()),
		}
		if holder == 0 && g.Location.Place() == "" {
			continue // it has yet to show what it is, and may be the holder
		}
		if holder == 0 {
			// No run was long enough to be noted, so the work came in many short polls.
			holder = busiest(p, limits.Window)
		}
		if holder != 0 {
			w.Related, w.RelatedAs = w.Stack, "Where the task was waiting to go on"
			w.Stack = p.Stack(typical.GetCauseStack())
			w.Location = cmp.Or(w.Stack.Location(), p.Group(holder).Location)
			w.Cause = blame(p, holder, "held the processors", w.Stack)
		}
		p.raise(g, w)
	}
}

// mostBlaming returns an episode with the cause that most of the waiting is put down to.
func mostBlaming(run []*pb.Episode) *pb.Episode {
	waited := map[uint32]int64{}
	for _, e := range run {
		waited[e.GetCauseGroup()] += e.GetLengthNs()
	}
	return slices.MaxFunc(run, func(a, b *pb.Episode) int { return cmp.Compare(waited[a.GetCauseGroup()], waited[b.GetCauseGroup()]) })
}

// busiest returns the group that has used most CPU lately, if that is half a processor or more.
func busiest(p *pass, window setting.Span) (id uint32) {
	most := 0.5
	for i := range p.Groups {
		if cpu := p.Groups[i].Recent(p.Now, window.Duration).CPU(); cpu >= most && p.Groups[i].Location.Place() != "" {
			id, most = p.Groups[i].ID, cpu
		}
	}
	return id
}
