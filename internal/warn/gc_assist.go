package warn

import (
	"fmt"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
)

// gcAssist leaves out the time that a group is idle by choice, since a server's
// is mostly that. It asks instead for as much as one task alone would need.
func gcAssist(p *pass) {
	limits := p.config.Thresholds.GCAssist
	for g := range p.groups() {
		if float64(g.Stats.GetAssistNs()) <= limits.Share.Fraction*float64(limits.Window.Duration) {
			continue
		}
		recent := g.Recent(p.Now, limits.Window.Duration)
		share := min(format.Share(recent.Assist, recent.Total()-recent.Time[measure.Idle]), 1)
		if recent.At >= limits.Window.Duration && min(share, format.Share(recent.Assist, recent.At)) >= limits.Share.Fraction {
			p.raise(g, Warning{
				Message: "tasks spend much of their time helping the garbage collector", Stack: p.Stack(g.Stats.GetAssistStack()),
				Evidence: fmt.Sprintf("%s of assists in %s, against %s busy", format.Duration(recent.Assist), format.Duration(recent.At),
					format.Duration(recent.Time[measure.Running])),
			})
		}
	}
}
