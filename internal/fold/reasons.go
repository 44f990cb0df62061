package fold

import (
	"github.com/goconsole/goconsole/internal/decode"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// reason is the runtime's word for a stop or a block, where it says more than the stack.
type reason uint8

const (
	reasonUnread reason = iota
	reasonOther
	reasonGosched
	reasonImposed
	reasonForever
	reasonSelect
	reasonNetwork
	reasonSleep
)

var reasons = map[string]reason{
	"runtime.Gosched":              reasonGosched,
	"runtime.GoSched":              reasonGosched, // Go 1.22
	"preempted":                    reasonImposed,
	"GC mark assist wait for work": reasonImposed,
	"forever":                      reasonForever,
	"select":                       reasonSelect,
	"network":                      reasonNetwork,
	"sleep":                        reasonSleep,
}

func (f *Fold) reason(id decode.StringID) reason {
	if why := f.stacks.localReasons[id]; why != reasonUnread {
		return why
	}
	return f.readReason(id)
}

func (f *Fold) readReason(id decode.StringID) reason {
	why := max(reasons[string(f.decoder.String(id))], reasonOther)
	f.stacks.localReasons[id] = why
	return why
}

// wait corrects the kind of wait that the stack suggests.
func (why reason) wait(s *stack) pb.Wait {
	byStack := s.wait
	isChannel := byStack == pb.Wait_WAIT_CHAN_SEND || byStack == pb.Wait_WAIT_CHAN_RECEIVE
	switch {
	case why == reasonForever && isChannel:
		return pb.Wait_WAIT_NIL_CHAN
	case why == reasonForever && byStack == pb.Wait_WAIT_UNSPECIFIED:
		return pb.Wait_WAIT_EMPTY_SELECT
	case why == reasonSelect:
		return pb.Wait_WAIT_SELECT
	case why == reasonSleep:
		return pb.Wait_WAIT_SLEEP
	case why == reasonNetwork:
		return s.network
	default:
		return byStack
	}
}
