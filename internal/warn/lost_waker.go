package warn

import (
	"fmt"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// wakerSettles lets pass the moment between tokio's dropping a waker and its noting the wake.
const wakerSettles = 500 * time.Millisecond

func lostWaker(p *pass) {
	// The runtime proves that a select {} never wakes too, but that is its purpose.
	for site, g := range p.sites(func(w pb.Wait) bool { return w != pb.Wait_WAIT_EMPTY_SELECT }) {
		lost, why := site.Stats.GetWaiters(), "on a nil channel"
		switch {
		case site.Wait == pb.Wait_WAIT_NIL_CHAN:
		case site.Wait == pb.Wait_WAIT_NO_WAKER && site.Longest(p.Now) >= wakerSettles:
			why = "with no waker left"
		case site.Stats.GetLeaked() > 0:
			lost, why = site.Stats.GetLeaked(), "on "+site.Name()+" that nothing else can reach, as the goroutineleak profile proves"
		default:
			continue
		}
		if lost == 0 {
			continue
		}
		p.raise(g, Warning{
			Message: "task can never wake", Task: site.Stats.GetOldestTask(), Stack: site.Stack, weight: float64(lost),
			Evidence: fmt.Sprintf("%s blocked %s", format.Plural(lost, "task"), why),
		})
	}
}
