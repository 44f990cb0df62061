package testkit

import (
	"fmt"
	"math/rand/v2"
	"time"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Crowd makes up the updates of a large process, for benchmarks of what reads them.
type Crowd struct {
	// Active is the number of tasks that change in each second.
	Tasks, Groups, Active int
}

// Update returns the snapshot for the first second, and a change for each after.
func (c Crowd) Update(now time.Duration) *pb.Update {
	random := rand.New(rand.NewPCG(uint64(now), 0))
	u := &pb.Update{ElapsedNs: int64(now), ObservedNs: int64(now), Runtime: &pb.Runtime{Procs: 2, ProcBusyNs: []int64{int64(now / 2), int64(now / 3)}}}
	seconds, changed := int64(now/time.Second), c.Active
	if seconds == 1 {
		changed = c.Tasks
		c.define(u)
	}
	members := int64(c.Tasks / c.Groups)
	for i := range changed {
		group, busy := uint32(i%c.Groups+1), seconds*1e6+random.Int64N(1e6)
		since := int64(now) - random.Int64N(1e8)
		u.Tasks = append(u.Tasks, &pb.Task{
			Id: uint64(i + 1), Group: group, State: pb.State_STATE_IDLE, SinceNs: since, Stack: group, Site: group,
			WakeSource: pb.WakeSource_WAKE_SOURCE_TIMER,
			Counters:   &pb.Counters{BusyNs: busy, IdleNs: since - busy, Polls: 20 * seconds, Wakes: 20 * seconds, LongestPollNs: random.Int64N(1e6)},
		})
	}
	times := &pb.Histogram{FirstBucket: 40, Counts: []int64{seconds, 5 * seconds, 9 * seconds, 3 * seconds, 0, 0, seconds}}
	for id := range uint32(min(c.Groups, changed)) {
		u.GroupStats = append(u.GroupStats, &pb.GroupStats{
			Group: id + 1, AtNs: int64(now), Idle: members, Location: id + 1, PollTimes: times, SchedTimes: times, Spins: 1, AssistNs: 1000,
			Counters: &pb.Counters{BusyNs: seconds * 1e6, IdleNs: members * int64(now), Polls: 20 * seconds, Wakes: 20 * seconds},
		})
		u.SiteStats = append(u.SiteStats, &pb.SiteStats{Site: id + 1, AtNs: int64(now), Waits: seconds, WaitNs: seconds * 1e6, WaitTimes: times})
	}
	return u
}

func (c Crowd) define(u *pb.Update) {
	u.Target, u.Strings = &pb.Target{Session: 1, Program: "crowd"}, []string{"/src/crowd/work.go"}
	for id := range uint32(c.Groups) {
		name := fmt.Sprintf("main.worker%d", id)
		u.Strings = append(u.Strings, name)
		u.Frames = append(u.Frames, &pb.Frame{Function: id + 2, File: 1, Line: id + 1})
		u.Stacks = append(u.Stacks, &pb.Stack{Frames: []uint32{id + 1}})
		u.Groups = append(u.Groups, &pb.Group{Name: name, Kind: pb.Kind_KIND_GOROUTINE})
		u.Sites = append(u.Sites, &pb.Site{Wait: pb.Wait(1 + id%12), Group: id + 1, Stack: id + 1})
	}
}
