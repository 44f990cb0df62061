package fold

import (
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/decode"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// notes are the latest runtime/trace annotations of one goroutine, oldest
// first. Text is copied in place, so that a program that logs all the time
// makes no garbage.
type notes struct {
	count int
	list  [6]note
}

type note struct {
	kind pb.NoteKind
	// task is the id of a runtime/trace task.
	task        uint64
	at, end     time.Duration
	name, value shortText
}

type shortText struct {
	length uint8
	bytes  [63]byte
}

func (s *shortText) set(text []byte) {
	if s.length = uint8(copy(s.bytes[:], text)); len(text) > len(s.bytes) {
		copy(s.bytes[len(s.bytes)-len("…"):], "…")
	}
}

func (s *shortText) String() string { return validText(string(s.bytes[:s.length])) }

func (n *note) open() bool { return n.kind != pb.NoteKind_NOTE_KIND_LOG && n.end == 0 }

// maxNoted caps the goroutines that have notes.
const maxNoted = 8192

func (f *Fold) addNote(t *task, ev *decode.Event) {
	if t.extra == nil || t.extra.notes == nil {
		if ev.Kind == decode.TaskEnd || ev.Kind == decode.RegionEnd || f.noted == maxNoted {
			return
		}
		f.extra(t).notes = f.noteLogs.get()
		f.noted++
	}
	t.version = f.version
	switch all := t.extra.notes; ev.Kind {
	case decode.TaskBegin:
		all.add(pb.NoteKind_NOTE_KIND_TASK, f.now, f.decoder.String(ev.Text)).task = ev.ID
	case decode.RegionBegin:
		all.add(pb.NoteKind_NOTE_KIND_REGION, f.now, f.decoder.String(ev.Text))
	case decode.Log:
		all.add(pb.NoteKind_NOTE_KIND_LOG, f.now, f.decoder.String(ev.Text)).value.set(f.decoder.String(ev.Value))
	case decode.TaskEnd:
		all.end(pb.NoteKind_NOTE_KIND_TASK, ev.ID, f.now)
	default:
		all.end(pb.NoteKind_NOTE_KIND_REGION, 0, f.now)
	}
}

// add makes room by dropping the oldest note, but an open one only if most are.
func (n *notes) add(kind pb.NoteKind, now time.Duration, name []byte) *note {
	if n.count == len(n.list) {
		oldest := 0
		for i := len(n.list) - 2; i >= 0; i-- {
			if !n.list[i].open() {
				oldest = i
			}
		}
		copy(n.list[oldest:], n.list[oldest+1:])
		n.count--
	}
	added := &n.list[n.count]
	n.count++
	added.kind, added.task, added.at, added.end, added.value.length = kind, 0, now, 0, 0
	added.name.set(name)
	return added
}

func (n *notes) end(kind pb.NoteKind, task uint64, now time.Duration) {
	for i := range slices.Backward(n.list[:n.count]) {
		if last := &n.list[i]; last.kind == kind && last.task == task && last.open() {
			last.end = now
			return
		}
	}
}

func (n *notes) proto() (msgs []*pb.Note) {
	if n == nil {
		return nil
	}
	for i := range n.count {
		one := &n.list[i]
		msgs = append(msgs, &pb.Note{Kind: one.kind, Name: one.name.String(), Value: one.value.String(), AtNs: int64(one.at), EndNs: int64(one.end)})
	}
	return msgs
}
