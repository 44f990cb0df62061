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
	NeverYielded Kind = "never-yielded"
	SelfWakes    Kind = "self-wakes"
	LongPolls    Kind = "long-polls"
	BlockingCall Kind = "blocking-call"
	QueueBacklog Kind = "queue-backlog"
)

type rule struct {
	kind  Kind
	check func(*pass)
	fix   string
}

// rules is in order of gravity.
var rules = []rule{
	{NeverYielded, neverYielded, "Make the loop wait for something, such as a channel or a ticker, or split the work up."},
	{SelfWakes, selfWakes, "Wait on a channel or a sync.Cond instead of yielding in a loop."},
	{BlockingCall, blockingCall, "Give the call a deadline, or move it to a goroutine declared with instrument.Blocking."},
	{QueueBacklog, queueBacklog, "Add workers, make the jobs quicker, or refuse work when the queue is long."},
	{LongPolls, longPolls, "Profile the line, and split the work or move it off the path of requests."},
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
