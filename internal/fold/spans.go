package fold

import (
	"cmp"
	"time"

	"github.com/goconsole/goconsole/internal/annotate"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const (
	// maxOpenSpans is for the process, and maxSpanDepth for a goroutine. Further ones are not linked.
	maxOpenSpans = 1 << 14
	maxSpanDepth = 32
)

// span is one of the application's, on a goroutine or carried by a job.
type span struct {
	id     annotate.SpanID
	name   [annotate.MaxSpanName]byte
	length uint8
	depth  uint8
	// owner is the goroutine that began it, and outer what that had open before.
	owner *task
	outer *span
}

type spanTable struct {
	// open finds a span from whichever goroutine ends it.
	open map[annotate.SpanID]*span
	free pool[span]
	// lastSubmitted is by goroutine, with the rare clash settled by the job's parent.
	lastSubmitted [256]*job
}

func (f *Fold) logSpan(t *task, verb annotate.Verb, value []byte) {
	id, name, ok := annotate.ParseSpan(value)
	switch known := f.spans.open[id]; {
	case !ok:
	case verb == annotate.SpanCarried:
		submitter := t.id
		if t.has(working) {
			submitter = t.extra.job.id
		}
		j := f.spans.lastSubmitted[t.id%uint64(len(f.spans.lastSubmitted))]
		if j != nil && j.id != 0 && j.parent == submitter && !j.active && (j.extra == nil || j.extra.span == nil) {
			f.extra(&j.task).span = f.newSpan(id, name)
		}
	case verb == annotate.SpanEnded && known != nil:
		f.removeSpan(known.owner, known)
	case verb == annotate.SpanBegan && known == nil && len(f.spans.open) < maxOpenSpans:
		if s := f.pushSpan(t, id, name); s != nil {
			if s.owner = t; f.spans.open == nil {
				f.spans.open = map[annotate.SpanID]*span{}
			}
			f.spans.open[id] = s
		}
	}
}

func (f *Fold) newSpan(id annotate.SpanID, name []byte) *span {
	s := f.spans.free.get()
	s.id, s.length = id, uint8(copy(s.name[:], name))
	return s
}

// pushSpan returns nil if t has too many open.
func (f *Fold) pushSpan(t *task, id annotate.SpanID, name []byte) *span {
	x := f.extra(t)
	if x.span != nil && x.span.depth == maxSpanDepth {
		return nil
	}
	f.crossSpanEdge(t)
	s := f.newSpan(id, name)
	if s.outer, x.span = x.span, s; s.outer != nil {
		s.depth = s.outer.depth + 1
	}
	return s
}

func (f *Fold) removeSpan(t *task, s *span) {
	if t.extra.span == s {
		f.crossSpanEdge(t)
	}
	for link := &t.extra.span; *link != nil; link = &(*link).outer {
		if *link == s {
			*link = s.outer
			break
		}
	}
	if s.owner != nil {
		delete(f.spans.open, s.id)
	}
	f.spans.free.put(s)
}

// crossSpanEdge is called just before t's innermost span changes. One poll can
// serve several requests, and each is to get only its own part of it.
func (f *Fold) crossSpanEdge(t *task) {
	now := max(f.now, t.since)
	if t.extra.span != nil {
		f.noteCompute(t, now)
	}
	t.extra.spanMark, t.extra.spanSince, t.version = t.pollAt(now), now, f.version
}

func (f *Fold) noteCompute(t *task, end time.Duration) {
	x := t.extra
	length := t.pollAt(end) - x.spanMark
	if length < minEpisode {
		return
	}
	start := max(min(end-length, cmp.Or(x.pollStart, end)), x.spanSince)
	// The samples are of the whole poll, so they say where only if this is most of it.
	var hot *stack
	if 2*length > t.pollAt(end) {
		hot = x.samples.hottest()
	}
	f.note(t, episode{kind: pb.EpisodeKind_EPISODE_KIND_COMPUTE, start: start, end: end, length: length, stack: hot})
}

// dropSpans forgets those of a task that has ended, or that a gap may have hidden the ends of.
func (f *Fold) dropSpans(t *task) {
	for s := t.extra.span; s != nil; s = t.extra.span {
		if t.extra.span = s.outer; s.owner != nil {
			delete(f.spans.open, s.id)
		}
		f.spans.free.put(s)
	}
}

func (f *Fold) spansAfterGap() {
	for _, j := range f.jobs.slots.From(0) {
		if j.lent != nil {
			j.lent, j.worker.version = nil, f.version
			f.dropSpans(j.worker)
		}
	}
	for _, s := range f.spans.open {
		s.owner.version = f.version
		f.dropSpans(s.owner)
	}
}

func (s *span) proto() *pb.Span {
	if s == nil {
		return nil
	}
	return spanProto(s.id, validText(string(s.name[:s.length])))
}

func spanProto(id annotate.SpanID, name string) *pb.Span {
	if id == (annotate.SpanID{}) {
		return nil
	}
	return &pb.Span{TraceId: id[:16], SpanId: id[16:], Name: name}
}
