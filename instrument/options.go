package instrument

import (
	"fmt"
	"os"

	"github.com/goconsole/goconsole/internal/budget"
)

// Option changes how [Start] or [Register] serves. It wins over the environment.
type Option func(*config)

type config struct {
	address string
	budget  float64
}

// WithAddress also listens on TCP at host:port, as GOCONSOLE_BIND does. With no
// host, it means 127.0.0.1.
func WithAddress(address string) Option { return func(c *config) { c.address = address } }

// WithCPUBudget sets the share of GOMAXPROCS that tracing may cost while a
// console is attached, as GOCONSOLE_CPU_BUDGET does. Past it, the process is
// traced in windows. The default is 0.1, and 1 lifts the limit.
func WithCPUBudget(share float64) Option { return func(c *config) { c.budget = share } }

func configure(options []Option) (config, error) {
	cfg := config{budget: budget.Default}
	if text := os.Getenv("GOCONSOLE_CPU_BUDGET"); text != "" {
		var err error
		if cfg.budget, err = budget.Parse(text); err != nil {
			return cfg, fmt.Errorf("GOCONSOLE_CPU_BUDGET: %w", err)
		}
	}
	for _, option := range options {
		if option != nil {
			option(&cfg)
		}
	}
	return cfg, budget.Check(cfg.budget)
}
