package budget_test

import (
	"math"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/budget"
)

// spend traces a steady load in windows for an hour, and returns the share of two processors that it cost and the share observed.
func spend(share float64, perWindow budget.Load) (cost, observed float64) {
	var account budget.Account
	start := time.Unix(0, 0)
	now, windows := start, 0.0
	account.Set(now, share, 2)
	for ; now.Sub(start) < time.Hour; windows++ {
		now = now.Add(time.Second)
		account.Spend(now, perWindow.Cost())
		now = now.Add(account.Pause(now))
	}
	elapsed := now.Sub(start).Seconds()
	return windows * perWindow.Cost().Seconds() / elapsed / 2, windows / elapsed
}

func TestOnlyDearLoadsHaveGaps(t *testing.T) {
	pingPong := budget.Load{Events: 7e6, Goroutines: 10, Busy: 700 * time.Millisecond, Reading: 150 * time.Millisecond}
	for name, c := range map[string]struct {
		share float64
		load  budget.Load
		gaps  bool
	}{
		"a saturated server, where reading is held up": {budget.Default, budget.Load{Events: 1.7e6, Goroutines: 150, Busy: 1200 * time.Millisecond, Reading: time.Second}, false},
		"idle connections":     {budget.Default, budget.Load{Events: 1e5, Goroutines: 5e4, Busy: 50 * time.Millisecond, Reading: 10 * time.Millisecond}, false},
		"a million goroutines": {budget.Default, budget.Load{Events: 1e6, Goroutines: 1e6, Reading: 100 * time.Millisecond}, true},
		"ping-pong":            {budget.Default, pingPong, true},
		"ping-pong, exported":  {budget.Unattended, pingPong, true},
		"ping-pong, unlimited": {budget.Unlimited, pingPong, false},
	} {
		cost, observed := spend(c.share, c.load)
		if c.gaps != (observed < 1) || c.gaps && math.Abs(cost/c.share-1) > 0.01 {
			t.Errorf("%s: cost %.4f of %.2f, and observed %.3f", name, cost, c.share, observed)
		}
	}
}
