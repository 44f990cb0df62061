package fromtokio

import (
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
)

type task struct {
	// id is tokio's own for the task. The stream goes by the id of its span.
	id, spanID uint64
	group      *group
	fields     string
	// waitsOn is the outermost operation that it is in.
	waitsOn *operation

	// counters are as of since.
	counters       measure.Counters
	since, created time.Duration
	wakers         int64
	state          measure.State
	// counted: its stats have come, and are in its group's.
	counted, changed bool
}

func (t *task) isLost() bool { return t.state == measure.Idle && t.wakers == 0 && t.counters.Polls > 0 }

type taskTable struct {
	bySpan  map[uint64]*task
	changed []*task
	// lastEnded keeps the ids from the last update, which the next may repeat.
	ended, lastEnded map[uint64]bool
	unnumbered       uint64
}

func (t *taskTable) init() {
	t.bySpan, t.ended, t.lastEnded = map[uint64]*task{}, map[uint64]bool{}, map[uint64]bool{}
}

func (t *taskTable) touch(task *task) {
	if task != nil && !task.changed {
		task.changed, t.changed = true, append(t.changed, task)
	}
}

// meet returns nil for a task that has been and gone, or if there is no room.
func (t *Translator) meet(spanID uint64) *task {
	known := t.tasks.bySpan[spanID]
	switch {
	case known != nil || t.tasks.lastEnded[spanID]:
	case len(t.tasks.bySpan) >= maxEntities:
		t.overflow.Tasks++
	default:
		t.tasks.unnumbered++
		known = &task{id: 2*measure.FirstJobID + t.tasks.unnumbered, spanID: spanID}
		t.tasks.bySpan[spanID] = known
	}
	return known
}

func (t *Translator) announceTask(msg *tokiopb.Task) {
	task := t.meet(msg.GetId().GetId())
	if task == nil || task.group != nil && task.group.name != unannounced {
		return
	}
	key := groupKey{place: placeOf(msg.GetLocation())}
	var fields []string
	var id, size, originalSize uint64
	for _, f := range msg.GetFields() {
		switch name := t.fieldName(f); name {
		case "task.id":
			id = f.GetUnsigned()
			continue
		case "task.name":
			key.name = format.Clip(fieldValue(f), maxText)
			continue
		case "kind":
			key.blocking = fieldValue(f) == "blocking" || fieldValue(f) == "block_on"
		case "size.bytes":
			size = f.GetUnsigned()
		case "original_size.bytes":
			originalSize = f.GetUnsigned()
		}
		fields = append(fields, t.fieldName(f)+"="+fieldValue(f))
	}
	t.uncount(task)
	if id != 0 && id < measure.FirstJobID && !task.counted {
		task.id = id
	}
	task.fields, task.group = shared(strings.Join(fields, " ")), t.group(key)
	task.group.futureBytes = max(task.group.futureBytes, amount(size))
	if originalSize != size {
		task.group.boxedBytes = max(task.group.boxedBytes, amount(originalSize))
	}
	t.count(task)
}

// unannounced is the group of tasks that came before a snapshot too large for the server to send.
const unannounced = "(not announced)"

func (t *Translator) updateTask(spanID uint64, stats *tokiopb.TaskStats) {
	task := t.meet(spanID)
	if task == nil || stats.GetCreated() == nil {
		return
	}
	if task.group == nil {
		task.group, t.incomplete = t.group(groupKey{name: unannounced}), true
	}
	t.uncount(task)
	was := *task
	polls := stats.GetPolls()
	started, ended, woken := t.time(polls.GetLastStarted()), t.time(polls.GetLastEnded()), t.time(stats.GetLastWake())
	task.created, task.wakers = t.time(stats.GetCreated()), max(amount(stats.GetWakerClones())-amount(stats.GetWakerDrops()), 0)
	switch {
	case stats.GetDropped() != nil:
		task.state, task.since = measure.Done, t.time(stats.GetDropped())
	case started > ended:
		task.state, task.since = measure.Running, started
	case woken > started:
		task.state, task.since = measure.Scheduled, max(woken, ended)
	default:
		task.state, task.since = measure.Idle, ended
	}
	task.since = max(task.since, task.created)
	c := &task.counters
	c.Time[measure.Running], c.Time[measure.Scheduled] = length(polls.GetBusy()), length(stats.GetScheduled())
	c.Time[measure.Idle] = max(task.since-task.created-c.Time[measure.Running]-c.Time[measure.Scheduled], 0)
	c.Polls, c.Wakes, c.SelfWakes = amount(polls.GetPolls()), amount(stats.GetWakes()), amount(stats.GetSelfWakes())
	t.inferEpisodes(task, &was, started, ended)
	task.counted = true
	t.count(task)
}

// inferEpisodes finds the long polls and waits that totals can prove. The last
// poll is known exactly. Of several, the longest was at least their mean.
func (t *Translator) inferEpisodes(task, was *task, started, ended time.Duration) {
	c, before := &task.counters, &was.counters
	begun := c.Polls - before.Polls
	finished := begun
	if was.counted && was.state == measure.Running {
		finished++
	}
	if task.state == measure.Running {
		finished--
	}
	if finished > 0 {
		poll, exact := (c.Time[measure.Running]-before.Time[measure.Running])/time.Duration(finished), finished == 1
		if ended >= started && ended-started >= poll {
			poll, exact = ended-started, true
		}
		c.Lengthen(0, poll)
		t.addEpisode(task, pb.EpisodeKind_EPISODE_KIND_POLL, ended, poll, exact)
	}
	if begun > 0 {
		t.addEpisode(task, pb.EpisodeKind_EPISODE_KIND_SCHEDULED, started, (c.Time[measure.Scheduled]-before.Time[measure.Scheduled])/time.Duration(begun), begun == 1)
	}
}

func (t *Translator) addEpisode(task *task, kind pb.EpisodeKind, end, length time.Duration, exact bool) {
	if length < measure.LongPoll || end == never {
		return
	}
	if len(t.out.episodes) == maxEpisodes {
		t.overflow.Episodes++
		return
	}
	t.out.episodes = append(t.out.episodes, &pb.Episode{
		Kind: kind, Task: task.id, Group: task.group.id, Stack: task.group.place, Partial: !exact,
		EndNs: int64(end), LengthNs: int64(length), StartElapsedNs: int64(end - length), EndElapsedNs: int64(end),
	})
}

func (t *Translator) taskProto(task *task) *pb.Task {
	msg := &pb.Task{
		Id: task.id, Group: task.group.id, State: task.state.Proto(), SinceNs: int64(task.since), Counters: task.counters.Proto(),
		StartSeen: true, Stack: task.group.place, Fields: task.fields, Wakers: task.wakers,
	}
	switch {
	case task.state == measure.Running:
		msg.PollNs = new(int64(0))
	case task.isLost():
		msg.Site = task.group.lostSite
	case task.state == measure.Idle && task.waitsOn != nil:
		msg.Site = task.waitsOn.resource.site.id
	}
	return msg
}

// Lookup returns the id that tokio's stream has for a task, and when it was made.
func (t *Translator) Lookup(id uint64) (spanID uint64, created time.Duration, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, task := range t.tasks.bySpan {
		if task.id == id {
			return task.spanID, task.created, true
		}
	}
	return 0, 0, false
}
