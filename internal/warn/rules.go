package warn

import (
	"fmt"
	"slices"
	"strings"
)

// Kind names a sort of fault. Scripts depend on the names.
type Kind string

// The kinds of warning.
const (
	Deadlock     Kind = "deadlock"
	NeverYielded Kind = "never-yielded"
	LostWaker    Kind = "lost-waker"
	Leak         Kind = "leak"
	PileUp       Kind = "pile-up"
	SelfWakes    Kind = "self-wakes"
	BlockingCall Kind = "blocking-call"
	Contention   Kind = "contention"
	Starved      Kind = "starved"
	QueueBacklog Kind = "queue-backlog"
	HotPolling   Kind = "hot-polling"
	GCAssist     Kind = "gc-assist"
	LongPolls    Kind = "long-polls"
	// These two are only for tokio programs.
	LargeFuture     Kind = "large-future"
	AutoBoxedFuture Kind = "auto-boxed-future"
)

type rule struct {
	kind  Kind
	check func(*pass)
	fix   string
}

// rules is in order of gravity.
var rules = []rule{
	{Deadlock, deadlock, "Take locks in one order everywhere, and unlock on every path."},
	{NeverYielded, neverYielded, "Make the loop wait for something, such as a channel or a ticker, or split the work up."},
	{LostWaker, lostWaker, "Make the channel before using it, or give the wait a way out, such as a context."},
	{Leak, leak, "Give each a way to end: cancel its context, close its channel, or buffer what it sends."},
	{PileUp, pileUp, "Limit how many run at once, and put a deadline on what they wait for."},
	{SelfWakes, selfWakes, "Wait on a channel or a sync.Cond instead of yielding in a loop."},
	{BlockingCall, blockingCall, "Give the call a deadline, or move it to a goroutine declared with instrument.Blocking."},
	{Contention, contention, "Do the slow work outside the lock, or split the lock."},
	{Starved, starved, "Limit the CPU-bound work to fewer goroutines than there are processors."},
	{QueueBacklog, queueBacklog, "Add workers, make the jobs quicker, or refuse work when the queue is long."},
	{HotPolling, hotPolling, "Have the other side signal through a channel or a sync.Cond, or sleep for longer."},
	{GCAssist, gcAssist, "Allocate less here, or give the collector more room with GOGC or GOMEMLIMIT."},
	{LongPolls, longPolls, "Profile the line, and split the work or move it off the path of requests."},
	{LargeFuture, largeFuture, "Put the large values that it holds across an await on the heap."},
	{AutoBoxedFuture, autoBoxedFuture, "Make the future smaller, or box it yourself with Box::pin."},
}

func (k Kind) rank() int { return slices.IndexFunc(rules, func(r rule) bool { return r.kind == k }) }

// Fix is one sentence on what usually mends a fault of this kind.
func (k Kind) Fix() string { return rules[k.rank()].fix }

// Kinds lists every kind, the gravest first.
func Kinds() []Kind {
	kinds := make([]Kind, len(rules))
	for i, r := range rules {
		kinds[i] = r.kind
	}
	return kinds
}

// ParseKinds reads names of kinds. "any" and "all" stand for every kind.
func ParseKinds(names []string) (kinds []Kind, err error) {
	for _, name := range names {
		switch kind := Kind(strings.ToLower(strings.TrimSpace(name))); {
		case kind == "any" || kind == "all":
			kinds = append(kinds, Kinds()...)
		case kind.rank() >= 0:
			kinds = append(kinds, kind)
		default:
			return nil, fmt.Errorf("unknown warning %q: choose any, or from %s", name, strings.Trim(fmt.Sprint(Kinds()), "[]"))
		}
	}
	return kinds, nil
}
