// Package annotate tells the fold about named goroutines, jobs, polled tasks
// and channels. It does so with runtime/trace logs, which keeps them in order
// with the scheduler's events and gets them into every kind of trace.
//
// A log's category is a verb and a label, which the runtime writes once a
// generation. Its value is an id, and then any fields.
package annotate

import (
	"bytes"
	"context"
	"maps"
	"runtime/trace"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/goconsole/goconsole/internal/format"
)

// Caps on what a program can make us hold.
const (
	// maxLabels is for distinct names. Further ones become [Overflow].
	maxLabels = 1024
	// maxName and maxFields are in bytes. Longer ones are cut, and end in "…".
	maxName   = 128
	maxFields = 512
	// MaxRemembered is for named goroutines, and for polled tasks. Further ones
	// show only if a console is attached when they are made.
	MaxRemembered = 1 << 16
	maxChannels   = 256
)

// Overflow is the name of all that came after maxLabels others.
const Overflow = "(overflow)"

// Verb is what a log says has happened. Traces are kept, so the values are fixed.
type Verb byte

// The verbs.
const (
	// Named: the goroutine with this id has this label.
	Named Verb = 'a' + iota
	// Submitted, Started: a job was made, and began to run on this goroutine.
	// Its id is 0 if it was made untraced.
	Submitted
	Started
	// Entered: a job with no queue began to run on this goroutine.
	Entered
	// Renamed: the job on this goroutine has turned out to have this label.
	Renamed
	// Returned, Failed, Cancelled, Panicked: the job on this goroutine ended.
	Returned
	Failed
	Cancelled
	Panicked
	// Spawned, Woken, Polling, Pending, Finished: the life of a polled task.
	Spawned
	Woken
	Polling
	Pending
	Finished
	// FoundIdle, FoundWoken, FoundPolling: a polled task was so when tracing began.
	FoundIdle
	FoundWoken
	FoundPolling
	// Sampled: the channels with this label hold id values. The fields are
	// their capacity and where they were made known.
	Sampled
	// Forgot: id goroutines, tasks and channels were over a cap, and not remembered.
	Forgot
	// SpanBegan, SpanEnded: this goroutine did that to the span that is the value.
	// SpanCarried: the job that it has just submitted belongs to that span.
	SpanBegan
	SpanEnded
	SpanCarried
	endOfVerbs
)

const (
	prefix    = "goconsole/1 "
	separator = "\x1f"
)

// Label is what the tasks of one group are called.
type Label struct {
	Executor, Name string
	// Blocking declares that they block or compute by design.
	Blocking bool
}

// categories holds a label's category for each verb, so that logging builds no string.
type categories [endOfVerbs - Named]string

var labels struct {
	// known is replaced, never changed, so that reading it takes no lock.
	known  atomic.Pointer[map[Label]*categories]
	adding sync.Mutex
}

var (
	unlabelled = Label{}.encode()
	overflow   = [...]*categories{Label{Overflow, Overflow, false}.encode(), Label{Overflow, Overflow, true}.encode()}
)

func (l Label) categories() *categories {
	if len(l.Name) > maxName || len(l.Executor) > maxName {
		l.Name, l.Executor = format.Clip(l.Name, maxName), format.Clip(l.Executor, maxName)
	}
	if c, settled := l.lookUp(); settled {
		return c
	}
	labels.adding.Lock()
	defer labels.adding.Unlock()
	if c, settled := l.lookUp(); settled {
		return c
	}
	known := map[Label]*categories{}
	if old := labels.known.Load(); old != nil {
		known = maps.Clone(*old)
	}
	// A name may be a slice of something large.
	l.Name, l.Executor = strings.Clone(l.Name), strings.Clone(l.Executor)
	known[l] = l.encode()
	labels.known.Store(&known)
	return known[l]
}

func (l Label) lookUp() (c *categories, settled bool) {
	known := labels.known.Load()
	if known == nil {
		return nil, false
	}
	if c = (*known)[l]; c != nil || len(*known) < maxLabels {
		return c, c != nil
	}
	if l.Blocking {
		return overflow[1], true
	}
	return overflow[0], true
}

func (l Label) encode() *categories {
	mark := "-"
	if l.Blocking {
		mark = "b"
	}
	c := new(categories)
	for i := range c {
		c[i] = prefix + string(rune(Named)+rune(i)) + mark + strings.ReplaceAll(l.Executor, separator, " ") + separator + l.Name
	}
	return c
}

func (c *categories) log(verb Verb, value string) {
	trace.Log(context.Background(), c[verb-Named], value)
}

// ParseCategory reads the category of a log, and reports whether the log is one of ours.
func ParseCategory(category []byte) (Verb, Label, bool) {
	rest, ours := bytes.CutPrefix(category, []byte(prefix))
	if !ours || len(rest) < 2 || Verb(rest[0]) < Named || Verb(rest[0]) >= endOfVerbs {
		return 0, Label{}, false
	}
	executor, name, _ := strings.Cut(strings.ToValidUTF8(string(rest[2:]), "\uFFFD"), separator)
	return Verb(rest[0]), Label{format.Clip(executor, maxName), format.Clip(name, maxName), rest[1] == 'b'}, true
}

func encodeValue(id uint64, fields string) string {
	if fields == "" {
		return strconv.FormatUint(id, 10)
	}
	return strconv.FormatUint(id, 10) + " " + fields
}

// ParseValue reads the value of one of our logs. A bad id reads as 0.
func ParseValue(value []byte) (id uint64, fields []byte) {
	const maxDigits = 15
	for i, c := range value {
		switch {
		case c == ' ':
			return id, value[i+1:]
		case c < '0' || c > '9' || i == maxDigits:
			return 0, nil
		}
		id = id*10 + uint64(c-'0')
	}
	return id, nil
}
