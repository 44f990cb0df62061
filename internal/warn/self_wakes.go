package warn

import (
	"fmt"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/store"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// selfWakesWindow is short, so that the warning clears soon after the spinning stops.
const selfWakesWindow = 2 * time.Second

// selfWakes counts only spins. gRPC's writer, for one, yields once for every
// flush to gather more data, and that is progress.
func selfWakes(p *pass) {
	limits := p.config.Thresholds.SelfWakes
	for g := range p.groups() {
		if g.GetKind() == pb.Kind_KIND_TOKIO {
			tokioSelfWakes(p, g)
		}
		if float64(g.Stats.GetSpins()) <= limits.Share.Fraction*float64(limits.Wakes.N) {
			continue
		}
		recent := g.Recent(p.Now, selfWakesWindow)
		share := format.Share(recent.Spins, recent.Wakes)
		if recent.Wakes < limits.Wakes.N || share <= limits.Share.Fraction {
			continue
		}
		if poll := recent.SpinTime / time.Duration(recent.Spins); poll < limits.Poll.Duration {
			p.raise(g, Warning{
				Message: "task keeps waking itself without making progress",
				Evidence: fmt.Sprintf("%s of %s wakes in %s were its own, with polls of %s",
					format.Percent(share), format.Count(recent.Wakes), format.Duration(recent.At), format.Duration(poll)),
				Stack: p.Stack(g.Stats.GetSpinStack()),
			})
		}
	}
}

// tokioSelfWakes is tokio-console's lint, since tokio does not say what a poll did.
func tokioSelfWakes(p *pass, g *store.Group) {
	total := g.Totals(p.Now)
	if share := format.Share(total.SelfWakes, total.Wakes); total.Live > 0 && share > p.config.Thresholds.SelfWakes.Share.Fraction {
		p.raise(g, Warning{
			Message:  "task mostly wakes itself",
			Evidence: fmt.Sprintf("%s of its %s wakes were its own", format.Percent(share), format.Count(total.Wakes)),
		})
	}
}
