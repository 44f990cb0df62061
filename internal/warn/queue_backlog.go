package warn

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/store"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// A queue is not draining while this many jobs arrive for each that starts.
// The lower figure keeps a warning up through the noise of small counts.
const (
	keepingPace      = 0.95
	stillKeepingPace = 0.7
)

func queueBacklog(p *pass) {
	for _, e := range p.Executors() {
		if e.Channel() != nil {
			fullChannel(p, e.Groups[0])
			continue
		}
		// A polled task is queued again at each wake, so its arrivals are not counted.
		if e.Groups = slices.DeleteFunc(e.Groups, func(g *store.Group) bool { return g.GetKind() != pb.Kind_KIND_JOB }); len(e.Groups) > 0 {
			longQueue(p, e)
		}
	}
}

func fullChannel(p *pass, g *store.Group) {
	channel, limits := g.Stats.GetChannel(), p.config.Thresholds.QueueBacklog
	if full := time.Duration(channel.GetSampledNs() - channel.GetFullSinceNs()); channel.FullSinceNs != nil && full >= limits.Window.Duration && p.judges(g) {
		p.raise(g, Warning{
			Message:  "channel stays full",
			Evidence: fmt.Sprintf("%d of %d at every sample for %s", channel.GetLength(), channel.GetCapacity(), format.Duration(full)),
		})
	}
}

func longQueue(p *pass, e store.Executor) {
	most := func(count func(*pb.WorkStats) int64) *store.Group {
		return slices.MaxFunc(e.Groups, func(a, b *store.Group) int { return cmp.Compare(count(a.Stats.GetWork()), count(b.Stats.GetWork())) })
	}
	g, limits := most((*pb.WorkStats).GetQueued), p.config.Thresholds.QueueBacklog
	work := g.Stats.GetWork()
	if work.GetQueued() == 0 || !p.judges(g) {
		return
	}
	now, recent, pace := e.Totals(p.Now), e.Recent(p.Now, limits.Window.Duration), keepingPace
	if p.standing(g) != nil {
		pace = stillKeepingPace
	}
	wasEmpty := slices.ContainsFunc(e.Past(int(limits.Window.Duration/time.Second)+2), func(s store.GroupSample) bool {
		return s.Queued == 0 && s.At >= p.Now-recent.At
	})
	if recent.At < limits.Window.Duration || wasEmpty || float64(recent.Spawned) < pace*float64(recent.Started) {
		return
	}
	// The jobs that start show the wait, since those in the queue may have been
	// rejected. If none starts, and the workers are taken, the queue is all there is.
	wait := p.Now - time.Duration(work.GetOldestQueuedSinceNs())
	if recent.Started > 0 {
		wait = recent.QueueTime / time.Duration(recent.Started)
	}
	if wait <= limits.Wait.Duration || recent.Started == 0 && now.Active == 0 {
		return
	}
	w := Warning{
		Message: "jobs wait for a worker, and the queue is not draining", Task: work.GetOldestQueued(),
		Evidence: fmt.Sprintf("%s queued on %s, waiting %s; %s arrive and %s start each second", format.Count(now.Queued), e.Name,
			format.Duration(wait), format.Rate(recent.PerSecond(recent.Spawned)), format.Rate(recent.PerSecond(recent.Started))),
	}
	if busy := most((*pb.WorkStats).GetActive); busy.Stats.GetWork().GetActive() > 0 {
		w.Cause = fmt.Sprintf("%s has %s", busy.GetName(), format.Plural(busy.Stats.GetWork().GetActive(), "worker"))
	}
	if oldest := p.Task(w.Task); oldest != nil {
		w.Stack = p.Stack(oldest.SpawnStack)
	}
	p.raise(g, w)
}
