// Package measure holds the figures that both ends of the stream add up:
// a task's counters, and histograms of durations.
package measure

import (
	"time"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// LongPoll is the length from which a poll counts as long.
const LongPoll = 10 * time.Millisecond

// FirstJobID is above the id of any goroutine, and below that of any job or polled task.
const FirstJobID uint64 = 1e15

// State is what a task is doing. Those before Done index [Counters.Time].
type State uint8

// The states, in the order of the protocol's.
const (
	Running State = iota
	Scheduled
	Idle
	Syscall
	Done
)

// StateOf converts from the protocol, and reports whether s is known.
func StateOf(s pb.State) (State, bool) {
	return State(s - 1), s >= pb.State_STATE_RUNNING && s <= pb.State_STATE_DONE
}

// Proto converts to the protocol.
func (s State) Proto() pb.State { return pb.State(s + 1) }

func (s State) String() string {
	return [...]string{"running", "scheduled", "idle", "syscall", "done"}[s]
}

// Census counts live tasks by state.
type Census [Done]int64

// Live is the number of tasks in any state.
func (c Census) Live() int64 { return c[Running] + c[Scheduled] + c[Idle] + c[Syscall] }

// Add counts the tasks of other too.
func (c *Census) Add(other Census) {
	for s, n := range other {
		c[s] += n
	}
}

// Counters are the totals of a task or a group.
type Counters struct {
	Time        [Done]time.Duration
	Polls       int64
	Wakes       int64
	SelfWakes   int64
	LongPolls   int64
	LongestPoll time.Duration
}

// Total is the time observed.
func (c *Counters) Total() time.Duration {
	return c.Time[Running] + c.Time[Scheduled] + c.Time[Idle] + c.Time[Syscall]
}

// Add adds other to c.
func (c *Counters) Add(other *Counters) {
	c.addTimes(other, 1)
	c.LongestPoll = max(c.LongestPoll, other.LongestPoll)
}

// Sub takes other from c. LongestPoll cannot be undone, and stays.
func (c *Counters) Sub(other *Counters) { c.addTimes(other, -1) }

func (c *Counters) addTimes(other *Counters, sign int64) {
	c.Time[Running] += other.Time[Running] * time.Duration(sign)
	c.Time[Scheduled] += other.Time[Scheduled] * time.Duration(sign)
	c.Time[Idle] += other.Time[Idle] * time.Duration(sign)
	c.Time[Syscall] += other.Time[Syscall] * time.Duration(sign)
	c.Polls += other.Polls * sign
	c.Wakes += other.Wakes * sign
	c.SelfWakes += other.SelfWakes * sign
	c.LongPolls += other.LongPolls * sign
}

// Lengthen records that a poll has grown from one length to another.
func (c *Counters) Lengthen(from, to time.Duration) {
	if to >= LongPoll && from < LongPoll {
		c.LongPolls++
	}
	c.LongestPoll = max(c.LongestPoll, to)
}

// Extend adds a stretch in state s. If that is Running, it lengthens a poll
// that had lasted for poll.
func (c *Counters) Extend(s State, stretch, poll time.Duration) {
	if s == Done {
		return
	}
	c.Time[s] += stretch
	if s == Running {
		c.Lengthen(poll, poll+stretch)
	}
}

// Proto converts to the protocol.
func (c *Counters) Proto() *pb.Counters {
	return &pb.Counters{
		BusyNs: int64(c.Time[Running]), SchedNs: int64(c.Time[Scheduled]),
		IdleNs: int64(c.Time[Idle]), SyscallNs: int64(c.Time[Syscall]),
		Polls: c.Polls, Wakes: c.Wakes, SelfWakes: c.SelfWakes,
		LongPolls: c.LongPolls, LongestPollNs: int64(c.LongestPoll),
	}
}

// CountersOf converts from the protocol.
func CountersOf(c *pb.Counters) Counters {
	return Counters{
		Time: [Done]time.Duration{
			time.Duration(c.GetBusyNs()), time.Duration(c.GetSchedNs()),
			time.Duration(c.GetIdleNs()), time.Duration(c.GetSyscallNs()),
		},
		Polls: c.GetPolls(), Wakes: c.GetWakes(), SelfWakes: c.GetSelfWakes(),
		LongPolls: c.GetLongPolls(), LongestPoll: time.Duration(c.GetLongestPollNs()),
	}
}
