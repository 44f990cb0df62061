// Package fold adds up trace events into tasks, groups, wait sites and
// episodes, and describes them as updates. It reports facts and judges nothing.
//
// A Fold is not safe for concurrent use, and neither are its cursors.
package fold

import (
	"math/rand/v2"
	"time"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/profile"
	"github.com/goconsole/goconsole/internal/slab"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"google.golang.org/protobuf/proto"
)

// Fold holds the state of one process, as of the last generation added.
type Fold struct {
	// now is on the observed clock, which is the trace's less offset.
	now    time.Duration
	offset int64
	// version counts generations. Whatever changes is stamped with it, which
	// is all that a viewer needs to be sent only what it has not seen.
	version uint32

	decoder *decode.Decoder
	tasks   slab.Slab[task] // by decode.Slot
	stacks  stackTable
	groups  groupTable
	sites   siteTable
	ended   endedLog
	notable episodeLog
	process process
	jobs    jobTable
	// lateNames are for goroutines that the generation has yet to mention.
	lateNames                       map[uint64]lateName
	leakSchedule, goroutineSchedule profile.Schedule
	bare                            bareFunctions
	// blind counts the goroutines that only a profile can place.
	blind    int64
	spans    spanTable
	extras   pool[extra]
	noteLogs pool[notes]

	target *pb.Target
	notice string
	// epoch is the Unix time at which the elapsed clock read 0.
	epoch int64
	// began is when the current generation did, and resumed when the last gap ended.
	began, resumed time.Duration
	afterGap       bool
	// lost is the length of past gaps, and paused that of the one in progress.
	lost, paused             time.Duration
	live, inspections, noted int
}

// New returns an empty fold of the given process, under a new session number.
func New(target *pb.Target) *Fold {
	f := &Fold{decoder: decode.NewDecoder(), target: proto.CloneOf(target)}
	f.target.Session = rand.Uint64()>>11 | 1 // small enough for a JSON number
	f.tasks.Grow(0)
	f.stacks.init()
	f.groups.init()
	f.sites.byKey = map[siteKey]*site{}
	f.ended.finished.limit = maxFinished
	f.process.latestPauses.limit = maxPauses
	f.notable.init()
	f.jobs.init()
	return f
}

// Add folds in the next generation. After an error, the state holds what came
// before it, and the next generation is taken to follow a gap.
func (f *Fold) Add(g *decode.Generation) error {
	span, err := f.decoder.Begin(g)
	if err != nil {
		return err
	}
	f.begin(span)
	for events := f.decoder.Next(); len(events) > 0; events = f.decoder.Next() {
		f.apply(events)
	}
	f.now = time.Duration(f.decoder.Now() - f.offset)
	if f.afterGap && f.decoder.Err() == nil {
		f.decoder.RemoveUnmentioned(func(s decode.Slot) { f.vanish(f.task(s)) })
	}
	f.seal()
	return f.decoder.Err()
}

func (f *Fold) begin(span decode.Span) {
	if f.version == 0 {
		f.offset, f.target.StartUnixNs = span.Start, span.UnixNs
	}
	f.version++
	f.began, f.afterGap, f.paused = f.now, span.AfterGap, 0
	if span.AfterGap {
		gap := time.Duration(span.Start-f.offset) - f.now
		f.offset += int64(gap)
		f.lost += gap
		f.resumed = f.now
		f.jobsAfterGap()
		f.spansAfterGap()
	}
	if span.UnixNs != 0 {
		f.epoch = span.UnixNs - int64(f.now+f.lost)
	}
	f.stacks.begin(f.decoder)
	f.jobs.localCategories = blank(f.jobs.localCategories, len(f.stacks.localStrings))
	f.process.schedMax, f.process.schedFloor = 0, 0
}

// Pause records that the process has not been traced for the last d.
func (f *Fold) Pause(d time.Duration) { f.paused = d }

// SetNotice says why the process is not being traced in full, or "" if it is.
func (f *Fold) SetNotice(notice string) { f.notice = notice }

// Events is the number of trace events read so far.
func (f *Fold) Events() uint64 { return f.decoder.Totals.Events }

// Procs is the process's GOMAXPROCS.
func (f *Fold) Procs() int { return int(f.decoder.Totals.Procs) }

// Live is the number of live tasks.
func (f *Fold) Live() int { return f.live }

// Goroutines is the number of those that are goroutines.
func (f *Fold) Goroutines() int { return f.live - int(f.jobs.used) + len(f.jobs.free) }

func (f *Fold) task(s decode.Slot) *task { return f.tasks.At(uint32(s)) }

func (f *Fold) apply(events []decode.Event) {
	for i := range events {
		ev := &events[i]
		now := time.Duration(ev.Time - f.offset)
		if ev.Kind <= decode.Present {
			f.now = max(now, f.began)
			if t := f.tasks.Grow(uint32(ev.G)); ev.Kind == decode.Create {
				f.create(t, ev)
			} else {
				f.meet(t, ev)
			}
			continue
		}
		t := f.task(ev.G)
		// The clocks of two threads can disagree by a tick, and generations overlap a little.
		f.now = max(now, t.since, f.began)
		switch ev.Kind {
		case decode.Start:
			f.process.moveTo(t, ev.Proc)
			f.run(t)
		case decode.Block:
			s := f.stack(ev.Stack, t.id)
			f.see(t, s)
			f.block(t, s, f.reason(ev.Text))
		case decode.Unblock:
			f.unblock(t, ev)
		case decode.Stop:
			s := f.stack(ev.Stack, t.id)
			f.see(t, s)
			f.stop(t, s, f.reason(ev.Text))
		case decode.SyscallBegin:
			s := f.stack(ev.Stack, t.id)
			f.see(t, s)
			f.enterSyscall(t, s)
		case decode.SyscallEnd:
			f.returnFromSyscall(t)
		case decode.SyscallEndBlocked:
			f.endPoll(t)
			f.wake(t, waker{source: pb.WakeSource_WAKE_SOURCE_SYSCALL})
		case decode.ProcLost:
			f.endPoll(t)
		case decode.Exit:
			f.exit(t)
		case decode.Switch, decode.SwitchExit:
			f.switchTo(t, ev)
		default:
			f.applyRare(t, ev)
		}
		if t.has(working | inspected) {
			f.afterEvent(t)
		}
	}
}

func (f *Fold) afterEvent(t *task) {
	t.traceTimeline()
	if t.has(working) {
		f.mirror(t)
	}
}

func (f *Fold) applyRare(t *task, ev *decode.Event) {
	switch ev.Kind {
	case decode.AssistBegin:
		if s := f.seeAt(t, ev.Stack); s.location != nil {
			t.group.assistStack = s
		}
		f.setAssisting(t, true)
	case decode.AssistEnd:
		f.setAssisting(t, false)
	case decode.PauseBegin:
		f.process.beginPause(f.now, f.decoder.String(ev.Text))
	case decode.PauseEnd:
		f.process.endPause(f.now)
	case decode.Log:
		f.log(t, ev)
	default:
		f.addNote(t, ev)
	}
}

var stateOfStatus = [...]measure.State{
	decode.Runnable:  measure.Scheduled,
	decode.Running:   measure.Running,
	decode.InSyscall: measure.Syscall,
	decode.Waiting:   measure.Idle,
}
