package report

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Report is the object that `console report --json` prints. Its keys may be
// added to, and are never removed.
type Report struct {
	Version   int           `json:"version"`
	Program   string        `json:"program"`
	PID       int64         `json:"pid,omitempty"`
	GoVersion string        `json:"go_version,omitempty"`
	Elapsed   time.Duration `json:"elapsed_ns"`
	Observed  time.Duration `json:"observed_ns"`
	Tokio     bool          `json:"tokio,omitempty"`
	Notice    string        `json:"notice,omitempty"`
	Overflow  *pb.Overflow  `json:"overflow,omitempty"`
	Warnings  []Warning     `json:"warnings"`
	Executors []Executor    `json:"executors"`
	Channels  []Channel     `json:"channels"`
	Groups    []Group       `json:"groups"`
	Tasks     []Task        `json:"tasks"`
}

// Counters are the totals of a task or a group.
type Counters struct {
	Busy        time.Duration `json:"busy_ns"`
	Sched       time.Duration `json:"sched_ns"`
	Idle        time.Duration `json:"idle_ns"`
	Syscall     time.Duration `json:"syscall_ns"`
	Polls       int64         `json:"polls"`
	Wakes       int64         `json:"wakes"`
	SelfWakes   int64         `json:"self_wakes"`
	LongPolls   int64         `json:"long_polls"`
	LongestPoll time.Duration `json:"longest_poll_ns"`
}

// Task is a live task, or one that ended lately.
type Task struct {
	ID        uint64 `json:"id"`
	Goroutine uint64 `json:"goroutine"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Program   string `json:"program,omitempty"`
	State     string `json:"state"`
	WaitsOn   string `json:"waits_on,omitempty"`
	Location  string `json:"location,omitempty"`
	Fields    string `json:"fields,omitempty"`
	Parent    uint64 `json:"parent,omitempty"`
	Counters
}

// Group is the tasks that do the same work, finished ones included.
type Group struct {
	// Program is set, here and in tasks and warnings, in a report of several processes.
	Program  string `json:"program,omitempty"`
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Location string `json:"location,omitempty"`
	Live     int64  `json:"live"`
	Spawned  int64  `json:"spawned"`
	Exited   int64  `json:"exited"`
	Executor string `json:"executor,omitempty"`
	Counters
	*Outcomes
}

// Warning is one that was raised in the time covered.
type Warning struct {
	Kind     warn.Kind `json:"kind"`
	Message  string    `json:"message"`
	Name     string    `json:"name"`
	Program  string    `json:"program,omitempty"`
	Location string    `json:"location"`
	Evidence string    `json:"evidence"`
	Cause    string    `json:"cause,omitempty"`
	Fix      string    `json:"fix"`
	Active   bool      `json:"active"`
	// Raised is from the start of the time covered.
	Raised time.Duration `json:"raised_ns"`
	Task   uint64        `json:"task,omitempty"`
	// Stack has "function file:line" for each call, innermost first.
	Stack []string `json:"stack"`
	// Related is a second stack, such as where leaked tasks were started.
	Related []string `json:"related_stack,omitempty"`
}

// WriteJSON writes r as one indented object.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// Has reports whether a warning of one of the kinds was raised.
func (r *Report) Has(kinds []warn.Kind) bool {
	return slices.ContainsFunc(r.Warnings, func(w Warning) bool { return slices.Contains(kinds, w.Kind) })
}

// Empty returns a report of nothing.
func Empty(program string) *Report {
	return &Report{Version: 1, Program: program, Warnings: []Warning{}, Executors: []Executor{}, Channels: []Channel{}, Groups: []Group{}, Tasks: []Task{}}
}

func sortGroups(groups []Group) {
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Or(cmp.Compare(b.Busy, a.Busy), cmp.Compare(a.Name, b.Name)) })
}

// build reports what happened between base and s.
func build(s, base *store.Store, warnings []warn.Warning, all bool) *Report {
	r := Empty(s.Target.GetProgram())
	r.PID, r.GoVersion, r.Notice, r.Overflow = s.Target.GetPid(), s.Target.GetGoVersion(), s.Notice, s.Overflow
	r.Tokio = s.Target.GetTokio()
	r.Elapsed, r.Observed = s.Elapsed-base.Elapsed, s.Now-base.Now
	for _, w := range warnings {
		r.Warnings = append(r.Warnings, Warning{
			Kind: w.Kind, Message: w.Message, Name: w.Name, Location: w.Location.Path(), Evidence: w.Evidence,
			Cause: w.Cause, Fix: w.Kind.Fix(), Active: w.Active, Raised: w.Raised - base.Elapsed, Task: w.Task, Stack: w.Stack.Lines(),
			Related: w.Related.Lines(),
		})
	}
	for i := range s.Groups {
		g := &s.Groups[i]
		if !g.IsUsed() || !all && !g.IsApp() {
			continue
		}
		earlier := base.Group(g.ID).Totals(base.Now)
		total := g.Totals(s.Now).Since(&earlier)
		r.Groups = append(r.Groups, Group{
			Name: g.GetName(), Kind: g.KindName(), Location: g.Location.Path(),
			Live: g.Census().Live(), Spawned: max(total.Spawned, 0), Exited: total.Exited, Counters: countersOf(total.Counters),
			Executor: g.GetExecutor(), Outcomes: outcomesOf(g.Stats.GetWork(), base.Group(g.ID).Stats.GetWork()),
		})
	}
	sortGroups(r.Groups)

	r.Executors, r.Channels = executorsOf(s, base)

	paths := map[*symbol.Frame]string{}
	for t := range s.Tasks() {
		if (all || s.Group(t.Group).IsApp()) && (t.State != measure.Done || t.Since >= base.Now) {
			r.Tasks = append(r.Tasks, taskOf(s, base, t, paths))
		}
	}
	slices.SortFunc(r.Tasks, func(a, b Task) int { return cmp.Compare(a.ID, b.ID) })
	return r
}

func taskOf(s, base *store.Store, t *store.Task, paths map[*symbol.Frame]string) Task {
	g, counters, location := s.Group(t.Group), t.Counters(s.Now), s.Location(t)
	if earlier := base.Task(t.ID); earlier != nil && earlier.State != measure.Done {
		counters.Sub(new(earlier.Counters(base.Now)))
	}
	if _, ok := paths[location]; !ok {
		paths[location] = location.Path()
	}
	return Task{
		ID: t.ID, Goroutine: s.Goroutine(t), Parent: t.Parent, Fields: s.Extras(t).Fields, Kind: g.KindName(), Name: g.GetName(), State: t.State.String(),
		WaitsOn: s.WaitsOn(t), Location: paths[location], Counters: countersOf(counters),
	}
}

func countersOf(c measure.Counters) Counters {
	if c.Time[measure.Running] <= 0 {
		c.LongestPoll = 0 // it was before the time covered
	}
	// A group's totals go down if a task turns out to belong to another.
	return Counters{
		max(c.Time[measure.Running], 0), max(c.Time[measure.Scheduled], 0), max(c.Time[measure.Idle], 0), max(c.Time[measure.Syscall], 0),
		max(c.Polls, 0), max(c.Wakes, 0), max(c.SelfWakes, 0), max(c.LongPolls, 0), c.LongestPoll,
	}
}
