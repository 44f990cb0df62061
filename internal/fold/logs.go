package fold

import (
	"cmp"

	"github.com/goconsole/goconsole/internal/annotate"
	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// category is that of a log, read once in each generation.
type category struct {
	// verb is 0 for the program's own logs.
	verb  annotate.Verb
	label annotate.Label
	// group is the label's, once it has been needed.
	group *group
}

func (f *Fold) log(t *task, ev *decode.Event) {
	c := f.jobs.localCategories[ev.Text]
	if c == nil {
		c = &f.jobs.foreign
		if verb, label, ours := annotate.ParseCategory(f.decoder.String(ev.Text)); ours {
			c = &category{verb: verb, label: label}
		}
		f.jobs.localCategories[ev.Text] = c
	}
	if c.verb == 0 {
		f.addNote(t, ev)
		return
	}
	if c.verb >= annotate.SpanBegan {
		f.logSpan(t, c.verb, f.decoder.String(ev.Value))
		return
	}
	id, fields := annotate.ParseValue(f.decoder.String(ev.Value))
	entry := logEntry{c, t, ev.Stack, id, fields}
	switch c.verb {
	case annotate.Named:
		f.name(entry)
	case annotate.Submitted:
		f.submit(entry)
	case annotate.Started, annotate.Entered:
		f.startJob(entry)
	case annotate.Renamed:
		f.renameJob(entry)
	case annotate.Returned, annotate.Failed, annotate.Cancelled, annotate.Panicked:
		f.endJob(t, c.verb)
	case annotate.Sampled:
		f.sampleChannel(entry)
	case annotate.Forgot:
		f.jobs.forgotten = int64(id)
	default:
		f.logPolled(entry)
	}
}

// logEntry is one of our own logs.
type logEntry struct {
	*category
	by     *task
	stack  decode.StackID
	id     uint64
	fields []byte
}

// labelled returns the group of the entry's label.
func (f *Fold) labelled(e logEntry, kind pb.Kind) *group {
	if e.group != nil {
		return e.group
	}
	var location uint32
	// An announcement is made by our own goroutine, and says nothing of the place.
	if s := f.stack(e.stack, e.by.id); s.location != nil && s.location.Code >= symbol.Library {
		location = s.locationID
	}
	return f.labelledAt(e.category, kind, location)
}

func (f *Fold) labelledAt(c *category, kind pb.Kind, location uint32) *group {
	name := cmp.Or(c.label.Name, "(unnamed)")
	c.group = f.groups.get(groupKey{kind: kind, label: c.label}, name, location)
	if c.group.work == nil && (kind == pb.Kind_KIND_JOB || kind == pb.Kind_KIND_POLLED) {
		c.group.work = &workStats{executor: f.jobs.executor(c.group.label.Executor)}
	}
	return c.group
}

type lateName struct {
	group  *group
	fields string
}

func (f *Fold) name(e logEntry) {
	name := lateName{f.labelled(e, pb.Kind_KIND_GOROUTINE), validText(string(e.fields))}
	switch {
	case e.id == e.by.id:
		delete(f.lateNames, e.id)
		f.giveName(e.by, name)
	case f.lateNames == nil:
		f.lateNames = map[uint64]lateName{e.id: name}
	case len(f.lateNames) < annotate.MaxRemembered:
		f.lateNames[e.id] = name
	}
}

func (f *Fold) giveName(t *task, name lateName) {
	if t.flags &^= pinned; t.group != name.group {
		f.follow(t, name.group)
	}
	t.flags, t.version = t.flags&^provisional|pinned, f.version
	if name.fields != "" || t.extra != nil {
		f.extra(t).fields = name.fields
	}
}

// giveLateNames takes in the names from before tracing began. Those goroutines
// have had them for all of the time seen.
func (f *Fold) giveLateNames() {
	for id, name := range f.lateNames {
		if t := f.task(f.decoder.Find(id)); t.id != 0 {
			if !t.has(pinned | wandered) {
				t.flags |= provisional
			}
			f.giveName(t, name)
		}
	}
	f.lateNames = nil
}

func (f *Fold) sampleChannel(e logEntry) {
	capacity, place := annotate.ParseSample(e.fields)
	g := e.group
	if g == nil {
		at := f.stacks.frame(f.stacks.text([]byte(place.Function)), f.stacks.text([]byte(place.File)), uint32(place.Line))
		g = f.labelledAt(e.category, pb.Kind_KIND_CHANNEL, at.id)
	}
	sample := &pb.ChannelStats{Length: int64(e.id), Capacity: int64(capacity), SampledNs: int64(f.now)}
	if capacity > 0 && sample.Length >= sample.Capacity {
		sample.FullSinceNs = new(int64(f.now))
		if g.channel != nil && g.channel.FullSinceNs != nil {
			sample.FullSinceNs = g.channel.FullSinceNs
		}
	}
	g.channel, g.version = sample, f.version
}
