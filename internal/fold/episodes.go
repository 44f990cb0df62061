package fold

import (
	"cmp"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/annotate"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const (
	minEpisode = measure.LongPoll
	// A generation keeps the longest of each kind in each group, and then takes
	// from each in turn, so that one group's flood cannot hide another's few.
	episodesPerList       = 32
	episodesPerGeneration = 192
	// maxEpisodes is how many are remembered for viewers that come late or read slowly.
	maxEpisodes = 1024

	// minHold is the shortest run on a processor that can be blamed for a wait.
	minHold  = 500 * time.Microsecond
	maxHolds = 256
)

type episode struct {
	kind       pb.EpisodeKind
	wait       pb.Wait
	partial    bool
	task       uint64
	group      *group
	stack      *stack
	cause      *group
	causeStack *stack
	start, end time.Duration
	length     time.Duration
	span       annotate.SpanID
	// lost turns its times into elapsed ones.
	lost time.Duration
	// rank is its place in its shortlist.
	rank int
}

// hold is one unbroken run on a processor.
type hold struct {
	group       *group
	stack       *stack
	end, length time.Duration
}

type episodeLog struct {
	candidates map[shortlistKey]*shortlist
	kept       ring[episode]
	overflow   int64
	holds      ring[hold]
}

type shortlistKey struct {
	group *group
	kind  pb.EpisodeKind
}

// shortlist holds the longest episodes of one group and kind in the current generation.
type shortlist struct {
	episodes []episode
	shortest int
}

func (l *episodeLog) init() {
	l.kept.limit, l.holds.limit, l.candidates = maxEpisodes, maxHolds, map[shortlistKey]*shortlist{}
}

func (f *Fold) notePoll(t *task) {
	e := episode{kind: pb.EpisodeKind_EPISODE_KIND_POLL, start: t.since - t.poll, end: t.since, length: t.poll, stack: t.stack, partial: t.has(pollPartial)}
	if t.extra != nil && t.extra.pollStart != 0 {
		e.start, e.stack = t.extra.pollStart, cmp.Or(t.extra.samples.hottest(), t.stack)
	}
	if t.extra != nil && t.extra.excused > 0 {
		e.length -= t.extra.excused
		e.start = e.end - e.length
	}
	if t.has(working) || t.stack.wrapping.Blocking {
		return
	}
	f.note(t, e)
}

func (f *Fold) noteSchedWait(t *task, waited time.Duration) {
	f.note(t, episode{kind: pb.EpisodeKind_EPISODE_KIND_SCHEDULED, start: f.now - waited, end: f.now, length: waited, stack: t.stack})
}

func (f *Fold) noteWait(t *task, waited time.Duration, by waker) {
	e := episode{kind: pb.EpisodeKind_EPISODE_KIND_LOCK, wait: t.site.wait, start: f.now - waited, end: f.now, length: waited, stack: t.stack}
	if symbol.IsCall(t.site.wait) {
		e.kind = pb.EpisodeKind_EPISODE_KIND_SYSCALL
	} else if by.task != nil {
		e.cause, e.causeStack = by.task.waitsAs, by.stack
	}
	f.note(t, e)
}

func (f *Fold) note(t *task, e episode) {
	if e.start <= f.resumed {
		e.start, e.length, e.partial = f.resumed, min(e.length, e.end-f.resumed), true
	}
	if t.group.owner != pb.Owner_OWNER_UNSPECIFIED || e.length < minEpisode {
		return
	}
	list := f.notable.candidates[shortlistKey{t.waitsAs, e.kind}]
	if list == nil {
		list = new(shortlist)
		f.notable.candidates[shortlistKey{t.waitsAs, e.kind}] = list
	}
	full := len(list.episodes) == episodesPerList
	if full {
		f.notable.overflow++
		if e.length <= list.episodes[list.shortest].length {
			return
		}
	}
	e.task, e.group, e.lost = t.id, t.waitsAs, f.lost
	if t.flags |= eventful; t.has(working) {
		e.task = t.extra.job.id
		t.extra.job.flags |= eventful
	}
	if t.extra != nil && t.extra.span != nil && e.kind != pb.EpisodeKind_EPISODE_KIND_POLL {
		e.span = t.extra.span.id
	}
	if e.kind == pb.EpisodeKind_EPISODE_KIND_SCHEDULED {
		// If the chief holder is yet to be known, the next one is not to blame.
		if g, at := f.notable.holder(e.start); g != f.groups.unknown {
			e.cause, e.causeStack = g, at
		}
	}
	if full {
		list.episodes[list.shortest] = e
	} else {
		list.episodes = append(list.episodes, e)
	}
	for i := range list.episodes {
		if list.episodes[i].length < list.episodes[list.shortest].length {
			list.shortest = i
		}
	}
}

// holder returns the group that has held processors longest since start, and where.
func (l *episodeLog) holder(start time.Duration) (top *group, at *stack) {
	for _, h := range l.holds.from(0) {
		h.group.held = 0
	}
	for _, h := range l.holds.from(0) {
		if h.end <= start {
			continue
		}
		h.group.held += min(h.length, h.end-start)
		if top == nil || h.group.held >= top.held {
			top, at = h.group, h.stack
		}
	}
	return top, at
}

// seal keeps the generation's episodes, the longest first.
func (l *episodeLog) seal() {
	longestFirst := func(a, b episode) int { return cmp.Or(cmp.Compare(b.length, a.length), cmp.Compare(a.task, b.task)) }
	var all []episode
	for _, list := range l.candidates {
		slices.SortFunc(list.episodes, longestFirst)
		for rank, e := range list.episodes {
			e.rank = rank
			all = append(all, e)
		}
	}
	clear(l.candidates)
	if over := len(all) - episodesPerGeneration; over > 0 {
		slices.SortFunc(all, func(a, b episode) int { return cmp.Or(a.rank-b.rank, longestFirst(a, b)) })
		all = all[:episodesPerGeneration]
		l.overflow += int64(over)
	}
	slices.SortFunc(all, longestFirst)
	for _, e := range all {
		l.kept.add(e)
	}
}

func (f *Fold) episodeProto(number int, e *episode) *pb.Episode {
	return &pb.Episode{
		Sequence: uint64(number + 1), Kind: e.kind, Task: e.task, Group: e.group.id,
		EndNs: int64(e.end), LengthNs: int64(e.length), Partial: e.partial,
		StartElapsedNs: int64(e.start + e.lost), EndElapsedNs: int64(e.end + e.lost),
		Stack: f.stacks.publish(e.stack), Wait: e.wait,
		CauseGroup: e.cause.number(), CauseStack: f.stacks.publishSample(e.causeStack), Span: spanProto(e.span, ""),
	}
}
