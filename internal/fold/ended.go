package fold

import (
	"time"

	"github.com/goconsole/goconsole/internal/annotate"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// maxFinished is the number of ended tasks whose figures are kept.
const maxFinished = 512

// minExits is the least number of exits remembered for slow viewers. One that
// misses more than these, and more than there are live tasks, gets a snapshot.
const minExits = 4096

// endedLog remembers the tasks that viewers must be told have ended.
type endedLog struct {
	exits []uint64
	// forgotten is the number of exits dropped from the front of exits.
	forgotten int
	finished  ring[finishedTask]
	// sampledUntil is how far the allowances of plain tasks, and of eventful ones, are spent.
	sampledUntil [2]time.Duration
	// observe lets tests check every task, however short its life.
	observe func(*task)
}

// sampleEvery spaces out the jobs and named tasks that are sent though they
// ended within one update. A second's worth may come at once.
const sampleEvery = 5 * time.Millisecond

func (l *endedLog) samples(t *task, now time.Duration) bool {
	until := &l.sampledUntil[0]
	if t.has(eventful) {
		until = &l.sampledUntil[1]
	}
	if t.group.owner != pb.Owner_OWNER_UNSPECIFIED || *until > now+time.Second {
		return false
	}
	*until = max(*until, now) + sampleEvery
	return true
}

func (l *endedLog) add(t *task, live int) {
	if t.has(sealed) {
		if keep := max(minExits, live); len(l.exits) >= 2*keep {
			l.forgotten += len(l.exits) - keep
			l.exits = append([]uint64(nil), l.exits[len(l.exits)-keep:]...)
		}
		l.exits = append(l.exits, t.id)
	}
	last := finishedTask{task: *t}
	if last.extra = nil; t.extra != nil {
		last.fields = t.extra.fields
		if t.extra.span != nil {
			last.span = t.extra.span.id
		}
	}
	l.finished.add(last)
}

// finishedTask shares no memory with live tasks.
type finishedTask struct {
	task
	fields string
	span   annotate.SpanID
}

func (f *Fold) finishedProto(t *finishedTask) *pb.Task {
	msg := f.taskProto(&t.task)
	msg.Fields, msg.Span = t.fields, spanProto(t.span, "")
	return msg
}
