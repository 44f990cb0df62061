package fromtokio

import (
	"cmp"
	"path"
	"strconv"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
)

type place struct {
	file string
	line uint32
}

func placeOf(l *tokiopb.Location) place {
	return place{format.Clip(cmp.Or(l.GetFile(), l.GetModulePath()), maxText), l.GetLine()}
}

type groupKey struct {
	name     string
	place    place
	blocking bool
}

// group is kept up to date task by task, since few of them change in an update.
type group struct {
	name string
	id   uint32
	// place is the id of a frame, and of the stack that has only that.
	place uint32

	// sum is over its members as each last reported. sinces is by their states.
	sum     measure.Counters
	census  measure.Census
	sinces  [measure.Done]time.Duration
	spawned int64
	exited  int64

	futureBytes, boxedBytes int64
	lost                    map[*task]struct{}
	lostSite                uint32
	changed                 bool
}

type groupTable struct {
	byKey map[groupKey]*group
	all   []*group
}

// group goes by the name, and for a task with none by where it was spawned.
func (t *Translator) group(key groupKey) *group {
	at, named := key.place, key.name != "" && key.name != unannounced
	if named {
		key.place = place{}
	}
	if t.groups.byKey[key] == nil && len(t.groups.all) >= maxGroups {
		t.overflow.Groups++
		key, at, named = groupKey{name: "(overflow)", blocking: key.blocking}, place{}, false
	}
	g := t.groups.byKey[key]
	if g == nil {
		g = &group{name: key.name, id: uint32(len(t.groups.all) + 1), place: t.out.place(at), lost: map[*task]struct{}{}}
		if g.name == "" && at.file != "" {
			g.name = path.Base(at.file) + ":" + strconv.Itoa(int(at.line))
		}
		t.groups.byKey[key], t.groups.all = g, append(t.groups.all, g)
		t.out.next.Groups = append(t.out.next.Groups, &pb.Group{Name: cmp.Or(g.name, "(unnamed)"), Kind: pb.Kind_KIND_TOKIO, Blocking: key.blocking, Named: named})
	}
	return g
}

func (t *Translator) count(task *task) {
	if !task.counted {
		return
	}
	g := task.group
	g.sum.Add(&task.counters)
	g.tally(task, 1)
	if task.isLost() {
		g.lost[task] = struct{}{}
		if g.lostSite == 0 {
			g.lostSite = t.defineSite(&pb.Site{Wait: pb.Wait_WAIT_NO_WAKER, Group: g.id, Stack: g.place})
		}
	}
	t.tasks.touch(task)
}

func (t *Translator) uncount(task *task) {
	if task.counted {
		task.group.sum.Sub(&task.counters)
		task.group.tally(task, -1)
		delete(task.group.lost, task)
	}
}

func (g *group) tally(task *task, sign int64) {
	g.changed = true
	if g.spawned += sign; task.state == measure.Done {
		g.exited += sign
		return
	}
	g.census[task.state] += sign
	g.sinces[task.state] += time.Duration(sign) * task.since
}

func (t *Translator) addGroupStats(g *group) {
	total := g.sum
	for state, n := range g.census {
		total.Time[state] += time.Duration(n)*t.now - g.sinces[state]
	}
	next := t.out.room(1)
	next.GroupStats = append(next.GroupStats, &pb.GroupStats{
		Group: g.id, AtNs: int64(t.now), Counters: total.Proto(), Location: g.place, Spawned: g.spawned, Exited: g.exited,
		Running: g.census[measure.Running], Scheduled: g.census[measure.Scheduled], Idle: g.census[measure.Idle],
		FutureBytes: g.futureBytes, BoxedFutureBytes: g.boxedBytes,
	})
	if g.lostSite == 0 {
		return
	}
	lost := &pb.SiteStats{Site: g.lostSite, AtNs: int64(t.now)}
	for task := range g.lost {
		t.addWaiter(lost, task.id, task.since)
	}
	next.SiteStats = append(next.SiteStats, lost)
}

func (t *Translator) addWaiter(stats *pb.SiteStats, task uint64, since time.Duration) {
	stats.WaitNs += int64(t.now - since)
	if stats.Waiters++; stats.Waiters == 1 || int64(since) < stats.OldestSinceNs {
		stats.OldestTask, stats.OldestSinceNs = task, int64(since)
	}
}
