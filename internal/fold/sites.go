package fold

import (
	"cmp"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const (
	// maxSites caps the wait sites. Further ones are merged by kind of wait.
	maxSites = 4096
	// maxWakers is per wait site, and per direction in a task's details.
	maxWakers = 8
)

type siteKey struct {
	group    *group
	wait     pb.Wait
	location *symbol.Frame
}

type site struct {
	siteKey
	// unattended is what woke a waiter here, if no goroutine did.
	unattended pb.WakeSource
	waits      int64
	// waited covers the waits that have ended.
	waited   time.Duration
	lastWake time.Duration
	wakers   wakers

	id           uint32
	version      uint32
	stack        *stack
	leaked       int64
	longestEnded time.Duration

	// As of the last seal.
	sealedWaits int64
	waiters     int64
	waiting     time.Duration
	oldest      uint64
	oldestSince time.Duration

	times measure.Histogram
}

type siteTable struct {
	byKey    map[siteKey]*site
	all      []*site
	overflow int64
}

func (s *site) serves(t *task, wait pb.Wait) bool {
	return s != nil && s.group == t.waitsAs && s.wait == wait
}

// site returns where t waits, given that it is at s.
func (f *Fold) site(t *task, s *stack, wait pb.Wait) *site {
	if s.site.serves(t, wait) {
		return s.site
	}
	key := siteKey{t.waitsAs, wait, s.location}
	if wait == pb.Wait_WAIT_RUNTIME && t.group.owner != pb.Owner_OWNER_RUNTIME {
		// The runtime can stop a task at any line, and the line is not to blame.
		key.location = nil
	}
	found := f.sites.byKey[key]
	if found == nil && len(f.sites.all) >= maxSites {
		f.sites.overflow++
		key = siteKey{wait: wait}
		found = f.sites.byKey[key]
	}
	if found == nil {
		found = &site{siteKey: key, id: uint32(len(f.sites.all) + 1), stack: s, unattended: unattendedWaker(wait)}
		if key.location == nil {
			found.stack = &f.stacks.none
		}
		f.sites.byKey[key], f.sites.all = found, append(f.sites.all, found)
	}
	s.site = found
	return found
}

func unattendedWaker(wait pb.Wait) pb.WakeSource {
	switch {
	case symbol.IsNetwork(wait):
		return pb.WakeSource_WAKE_SOURCE_NETWORK
	case wait == pb.Wait_WAIT_SLEEP, wait == pb.Wait_WAIT_SELECT, wait == pb.Wait_WAIT_CHAN_RECEIVE:
		return pb.WakeSource_WAKE_SOURCE_TIMER
	default:
		return pb.WakeSource_WAKE_SOURCE_RUNTIME
	}
}

func (f *Fold) siteProto(s *site) *pb.SiteStats {
	return &pb.SiteStats{
		Site: s.id, AtNs: int64(f.now), Waiters: s.waiters, Waits: s.waits, WaitNs: int64(s.waited + s.waiting),
		WaitTimes: s.times.Proto(), OldestTask: s.oldest, OldestSinceNs: int64(s.oldestSince),
		LastWakeNs: int64(s.lastWake), Wakers: f.wakersProto(s.wakers), Leaked: min(s.leaked, s.waiters),
		LongestEndedNs: int64(s.longestEnded),
	}
}

// waker is one side of a wake: a task at a stack, or some other source.
type waker struct {
	source pb.WakeSource
	task   *task
	stack  *stack
}

type wakerCount struct {
	source pb.WakeSource
	group  *group
	stack  *stack
	task   uint64
	count  int64
	held   time.Duration
}

// wakers keeps a few. A newcomer replaces the one that has kept others waiting least.
type wakers []wakerCount

// repeats counts by if it is the first entry over again, as it nearly always is.
func (w wakers) repeats(by waker, held time.Duration) bool {
	if len(w) == 0 || by.task == nil || w[0].stack != by.stack || w[0].group != by.task.waitsAs {
		return false
	}
	w[0].count++
	w[0].held += held
	w[0].task = by.task.id
	return true
}

func (w *wakers) add(by waker, held time.Duration) {
	seen := wakerCount{source: by.source, stack: by.stack, count: 1, held: held}
	if by.task != nil {
		seen.group, seen.task = by.task.waitsAs, by.task.id
	}
	rarest := 0
	for i := range *w {
		known := &(*w)[i]
		if known.source == seen.source && known.group == seen.group && (known.stack == seen.stack || sameLine(known.stack, seen.stack)) {
			known.count++
			known.held += held
			known.task = seen.task
			if first := &(*w)[0]; known.count > first.count {
				*first, *known = *known, *first
			}
			return
		}
		if least := &(*w)[rarest]; cmp.Or(cmp.Compare(known.held, least.held), cmp.Compare(known.count, least.count)) < 0 {
			rarest = i
		}
	}
	if len(*w) < maxWakers {
		*w = append(*w, seen)
	} else {
		(*w)[rarest] = seen
	}
}

func sameLine(a, b *stack) bool { return a != nil && b != nil && a.location == b.location }

func (f *Fold) wakersProto(w wakers) []*pb.Waker {
	slices.SortStableFunc(w, func(a, b wakerCount) int { return cmp.Compare(b.count, a.count) })
	msgs := make([]*pb.Waker, len(w))
	for i, by := range w {
		msgs[i] = &pb.Waker{Source: by.source, Group: by.group.number(), Task: by.task, Stack: f.stacks.publish(by.stack), Count: by.count, HeldNs: int64(by.held)}
	}
	return msgs
}
