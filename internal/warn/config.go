package warn

import (
	"slices"
	"time"
)

// Config says what a judge warns about.
type Config struct {
	Thresholds Thresholds
	// Off lists the kinds that are never raised.
	Off []Kind
}

// Thresholds are where each rule draws its line.
type Thresholds struct {
	NeverYieldedPoll time.Duration

	LongPollsPoll   time.Duration
	LongPollsCount  int64
	LongPollsWindow time.Duration

	SelfWakesShare float64
	SelfWakesCount int64
	SelfWakesPoll  time.Duration

	BlockingCallTime time.Duration

	QueueBacklogWait   time.Duration
	QueueBacklogWindow time.Duration
}

// DefaultConfig has every kind on.
func DefaultConfig() Config {
	return Config{Thresholds: Thresholds{
		NeverYieldedPoll: 500 * time.Millisecond,
		LongPollsPoll:    100 * time.Millisecond, LongPollsCount: 3, LongPollsWindow: 30 * time.Second,
		SelfWakesShare: 0.5, SelfWakesCount: 100, SelfWakesPoll: 50 * time.Microsecond,
		BlockingCallTime: time.Second,
		QueueBacklogWait: 100 * time.Millisecond, QueueBacklogWindow: 3 * time.Second,
	}}
}

func (c *Config) enables(kind Kind) bool { return !slices.Contains(c.Off, kind) }

func (c *Config) allows(Kind, string) bool { return false }
