package symbol

import (
	"strings"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// waitFunctions are the calls that wait. The outermost in a stack wins, since
// one kind of wait is built from another: RWMutex.Lock calls Mutex.Lock.
var waitFunctions = map[string]pb.Wait{
	"runtime.chansend1":                pb.Wait_WAIT_CHAN_SEND,
	"runtime.chansend":                 pb.Wait_WAIT_CHAN_SEND,
	"runtime.chanrecv1":                pb.Wait_WAIT_CHAN_RECEIVE,
	"runtime.chanrecv2":                pb.Wait_WAIT_CHAN_RECEIVE,
	"runtime.chanrecv":                 pb.Wait_WAIT_CHAN_RECEIVE,
	"runtime.selectgo":                 pb.Wait_WAIT_SELECT,
	"runtime.block":                    pb.Wait_WAIT_EMPTY_SELECT,
	"runtime.coroswitch":               pb.Wait_WAIT_COROUTINE,
	"runtime.semacquire1":              pb.Wait_WAIT_SEMAPHORE,
	"internal/poll.runtime_Semacquire": pb.Wait_WAIT_SEMAPHORE,
	"time.Sleep":                       pb.Wait_WAIT_SLEEP,
	"sync.(*Mutex).Lock":               pb.Wait_WAIT_MUTEX,
	"internal/sync.(*Mutex).Lock":      pb.Wait_WAIT_MUTEX,
	"sync.(*RWMutex).RLock":            pb.Wait_WAIT_RWMUTEX_READ,
	"sync.(*RWMutex).Lock":             pb.Wait_WAIT_RWMUTEX_WRITE,
	"sync.(*WaitGroup).Wait":           pb.Wait_WAIT_WAITGROUP,
	"sync.(*Cond).Wait":                pb.Wait_WAIT_COND,
	"internal/poll.(*pollDesc).wait":   pb.Wait_WAIT_NET_READ,
}

// The runtime makes a goroutine wait in these, whatever its own code does.
var imposedFunctions = []string{"runtime.gcAssistAlloc", "runtime.gcStart"}

// A goroutine older than the trace has no wait reason, and only the line in
// chan.go tells a nil channel from another. These lie between the two calls to
// gopark in every release since Go 1.22.
const (
	nilSendBefore    = 220
	nilReceiveBefore = 570
)

// Wait works out what a goroutine that is blocked at s is waiting on.
func (s Stack) Wait() pb.Wait {
	wait := pb.Wait_WAIT_UNSPECIFIED
	for _, f := range s {
		if f.Code > Standard {
			break
		}
		found, ok := waitFunctions[f.Function]
		switch {
		case hasAnyPrefix(f.Function, imposedFunctions):
			return pb.Wait_WAIT_RUNTIME
		case f.Function == "runtime.chansend" && f.Line < nilSendBefore,
			f.Function == "runtime.chanrecv" && f.Line < nilReceiveBefore:
			return pb.Wait_WAIT_NIL_CHAN
		case IsNetwork(found):
			return s.NetworkWait()
		case found == pb.Wait_WAIT_COND && IsLock(wait):
			// Cond.Wait takes its lock again before it returns.
			return wait
		case ok:
			wait = found
		}
	}
	if wait == pb.Wait_WAIT_UNSPECIFIED && len(s) > 0 && s[0].Code == Runtime {
		return pb.Wait_WAIT_RUNTIME
	}
	return wait
}

// NetworkWait works out what a goroutine that is blocked on the network at s is doing.
func (s Stack) NetworkWait() pb.Wait {
	const fd = "internal/poll.(*FD)."
	switch inner := s[:min(len(s), 8)]; {
	case inner.Has(fd + "Accept"):
		return pb.Wait_WAIT_NET_ACCEPT
	case inner.Has(fd+"Write", fd+"WaitWrite", fd+"RawWrite", "internal/poll.SendFile", "internal/poll.(*pollDesc).waitWrite"):
		return pb.Wait_WAIT_NET_WRITE
	default:
		return pb.Wait_WAIT_NET_READ
	}
}

// Imposed reports whether a goroutine blocked at s was made to by the runtime.
func (s Stack) Imposed() bool { return s.Has(imposedFunctions...) }

// Call works out whether a goroutine outside Go code at s is in the kernel or in C.
func (s Stack) Call() pb.Wait {
	for _, f := range s[:min(len(s), 2)] {
		if f.Function == "runtime.cgocall" || strings.Contains(f.Function, "._Cfunc_") {
			return pb.Wait_WAIT_CGO
		}
	}
	return pb.Wait_WAIT_SYSCALL
}

// IsLock reports whether w is a wait for a Mutex or an RWMutex.
func IsLock(w pb.Wait) bool {
	return w >= pb.Wait_WAIT_MUTEX && w <= pb.Wait_WAIT_RWMUTEX_WRITE
}

// IsNetwork reports whether w is a wait for the network poller.
func IsNetwork(w pb.Wait) bool {
	return w >= pb.Wait_WAIT_NET_ACCEPT && w <= pb.Wait_WAIT_NET_WRITE
}

var waitNames = map[pb.Wait]string{
	pb.Wait_WAIT_MUTEX:         "sync.Mutex",
	pb.Wait_WAIT_RWMUTEX_READ:  "RWMutex read",
	pb.Wait_WAIT_RWMUTEX_WRITE: "RWMutex write",
	pb.Wait_WAIT_WAITGROUP:     "WaitGroup",
	pb.Wait_WAIT_COND:          "sync.Cond",
	pb.Wait_WAIT_CHAN_SEND:     "chan send",
	pb.Wait_WAIT_CHAN_RECEIVE:  "chan receive",
	pb.Wait_WAIT_SELECT:        "select",
	pb.Wait_WAIT_SLEEP:         "sleep",
	pb.Wait_WAIT_NET_ACCEPT:    "net accept",
	pb.Wait_WAIT_NET_READ:      "net read",
	pb.Wait_WAIT_NET_WRITE:     "net write",
	pb.Wait_WAIT_SYSCALL:       "syscall",
	pb.Wait_WAIT_CGO:           "cgo call",
	pb.Wait_WAIT_NIL_CHAN:      "nil channel",
	pb.Wait_WAIT_EMPTY_SELECT:  "select {}",
	pb.Wait_WAIT_COROUTINE:     "coroutine",
	pb.Wait_WAIT_RUNTIME:       "runtime",
	pb.Wait_WAIT_SEMAPHORE:     "semaphore",
	pb.Wait_WAIT_NO_WAKER:      "no waker",
}

// WaitName is what people call a kind of wait.
func WaitName(w pb.Wait) string {
	if name, ok := waitNames[w]; ok {
		return name
	}
	return "unknown"
}

// IsCall reports whether w is a system call or a call into C.
func IsCall(w pb.Wait) bool { return w == pb.Wait_WAIT_SYSCALL || w == pb.Wait_WAIT_CGO }
