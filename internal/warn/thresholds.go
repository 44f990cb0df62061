package warn

import (
	"time"

	"github.com/goconsole/goconsole/internal/setting"
)

// Thresholds are where each rule draws its line. Config files hold the keys.
type Thresholds struct {
	NeverYielded struct {
		Poll setting.Span `toml:"poll"`
	} `toml:"never-yielded"`
	LongPolls struct {
		Poll   setting.Span  `toml:"poll"`
		Polls  setting.Count `toml:"polls"`
		Window setting.Span  `toml:"window"`
	} `toml:"long-polls"`
	SelfWakes struct {
		Share setting.Share `toml:"share"`
		Wakes setting.Count `toml:"wakes"`
		Poll  setting.Span  `toml:"poll"`
	} `toml:"self-wakes"`
	BlockingCall struct {
		Call setting.Span `toml:"call"`
	} `toml:"blocking-call"`
	Starved struct {
		Wait   setting.Span  `toml:"wait"`
		Waits  setting.Count `toml:"waits"`
		Window setting.Span  `toml:"window"`
	} `toml:"starved"`
	Leak       Growth `toml:"leak"`
	PileUp     Growth `toml:"pile-up"`
	Contention struct {
		Share  setting.Share `toml:"share"`
		Window setting.Span  `toml:"window"`
	} `toml:"contention"`
	Deadlock struct {
		Wait setting.Span `toml:"wait"`
	} `toml:"deadlock"`
	HotPolling struct {
		Rate setting.Count `toml:"rate"`
		Poll setting.Span  `toml:"poll"`
	} `toml:"hot-polling"`
	GCAssist struct {
		Share  setting.Share `toml:"share"`
		Window setting.Span  `toml:"window"`
	} `toml:"gc-assist"`
	QueueBacklog struct {
		Wait   setting.Span `toml:"wait"`
		Window setting.Span `toml:"window"`
	} `toml:"queue-backlog"`
	LargeFuture struct {
		Bytes setting.Count `toml:"bytes"`
	} `toml:"large-future"`
}

// Growth is the thresholds of a group that grows.
type Growth struct {
	Growth setting.Count `toml:"growth"`
	Window setting.Span  `toml:"window"`
}

func defaultThresholds() (t Thresholds) {
	const ms, s = time.Millisecond, time.Second
	span := func(d time.Duration) setting.Span { return setting.Span{Duration: d} }
	count := func(n int64) setting.Count { return setting.Count{N: n} }
	share := func(f float64) setting.Share { return setting.Share{Fraction: f} }
	t.NeverYielded.Poll = span(500 * ms)
	t.LongPolls.Poll, t.LongPolls.Polls, t.LongPolls.Window = span(100*ms), count(3), span(30*s)
	t.SelfWakes.Share, t.SelfWakes.Wakes, t.SelfWakes.Poll = share(0.5), count(100), span(50*time.Microsecond)
	t.BlockingCall.Call = span(s)
	t.Starved.Wait, t.Starved.Waits, t.Starved.Window = span(100*ms), count(3), span(10*s)
	t.Leak = Growth{count(20), span(15 * s)}
	t.PileUp = t.Leak
	t.Contention.Share, t.Contention.Window = share(0.3), span(5*s)
	t.Deadlock.Wait = span(10 * s)
	t.HotPolling.Rate, t.HotPolling.Poll = count(500), span(50*time.Microsecond)
	t.GCAssist.Share, t.GCAssist.Window = share(0.25), span(10*s)
	t.QueueBacklog.Wait, t.QueueBacklog.Window = span(100*ms), span(3*s)
	t.LargeFuture.Bytes = count(1024)
	return t
}
