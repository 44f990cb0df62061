package warn

import (
	"fmt"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func lostWaker(p *pass) {
	// The runtime proves that a select {} never wakes too, but that is its purpose.
	for site, g := range p.sites(func(w pb.Wait) bool { return w != pb.Wait_WAIT_EMPTY_SELECT }) {
		lost, why := site.Stats.GetWaiters(), "on a nil channel"
		if site.Wait != pb.Wait_WAIT_NIL_CHAN {
			lost, why = site.Stats.GetLeaked(), ""
		}
		if lost == 0 {
			continue
		}
		if why == "" {
			why = "on " + symbol.WaitName(site.Wait) + " that nothing else can reach, as the goroutineleak profile proves"
		}
		p.raise(g, Warning{
			Message: "task can never wake", Task: site.Stats.GetOldestTask(), Stack: site.Stack, weight: float64(lost),
			Evidence: fmt.Sprintf("%s blocked %s", format.Plural(lost, "task"), why),
		})
	}
}
