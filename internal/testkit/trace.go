package testkit

import (
	"encoding/binary"
	"fmt"

	"github.com/goconsole/goconsole/internal/decode"
)

// Split calls each for every generation of a trace.
func Split(data []byte, each func(*decode.Generation) error) error {
	splitter := decode.Splitter{
		Emit:     func(g *decode.Generation) error { defer g.Release(); return each(g) },
		Limit:    1 << 30,
		Oversize: func() error { return decode.ErrLimit },
	}
	if _, err := splitter.Write(data); err != nil {
		return err
	}
	return splitter.Close()
}

// Record types of the trace format, for traces that no program can be made to write on cue.
const (
	OpProcSteal         = 12
	OpProcStatus        = 13
	OpGoCreate          = 14
	OpGoStart           = 16
	OpGoDestroy         = 17
	OpGoStop            = 19
	OpGoBlock           = 20
	OpGoUnblock         = 21
	OpSyscallBegin      = 22
	OpSyscallEnd        = 23
	OpSyscallEndBlocked = 24
	OpGoStatus          = 25
)

// Strings that every made-up generation has, by id.
const (
	Gosched = iota + 1
	Preempted
	ChanReceive
)

// Event is a time in microseconds, a record type, and its operands.
type Event []uint64

// Header opens a made-up trace in the format of the given Go minor version.
func Header(version int) []byte { return fmt.Appendf(nil, "go 1.%d trace\x00\x00\x00", version) }

// AppendGeneration adds a generation with one list of events for each thread, numbered from 1.
func AppendGeneration(trace []byte, number uint64, threads ...[]Event) []byte {
	version, _ := decode.Version(trace)
	var first uint64
	for i, events := range threads {
		var data []byte
		last := events[0][0]
		for _, ev := range events {
			data = numbers(append(data, byte(ev[1])), append([]uint64{ev[0] - last}, ev[2:]...)...)
			last = ev[0]
		}
		if i == 0 || events[0][0] < first {
			first = events[0][0]
		}
		trace = appendBatch(trace, number, uint64(i+1), events[0][0], data)
	}
	clock := numbers([]byte{8}, 1e6)
	if version >= 25 {
		clock = numbers(append(append([]byte{50}, clock...), 51), 0, 1, 1_800_000_000, 0)
	}
	names := []byte{4}
	for i, name := range []string{"runtime.Gosched", "preempted", "chan receive"} {
		names = append(numbers(append(names, 5), uint64(i+1), uint64(len(name))), name...)
	}
	trace = appendBatch(appendBatch(trace, number, ^uint64(0), first, clock), number, ^uint64(0), first, names)
	if version >= 26 {
		trace = append(trace, 52)
	}
	return trace
}

func appendBatch(trace []byte, generation, thread, ticks uint64, data []byte) []byte {
	return append(numbers(append(trace, 1), generation, thread, ticks, uint64(len(data))), data...)
}

func numbers(b []byte, values ...uint64) []byte {
	for _, v := range values {
		b = binary.AppendUvarint(b, v)
	}
	return b
}

// Running is how a thread's generation opens when it is running goroutine g on processor p.
func Running(at, thread, p, g uint64) []Event {
	return []Event{{at, OpProcStatus, p, 1}, {at, OpGoStatus, g, thread, uint64(decode.Running)}}
}

// Handover is a small trace in two generations, where goroutines 1 and 2 wake each other.
func Handover(version int) []byte {
	trace := Header(version)
	for number := range uint64(2) {
		t := 1000 + 1000*number
		trace = AppendGeneration(trace, number+1,
			append(Running(t, 1, 0, 1), Event{t + 100, OpGoBlock, ChanReceive, 0}, Event{t + 300, OpGoStart, 1, 2}, Event{t + 400, OpGoUnblock, 2, 1, 0}),
			append(Running(t, 2, 1, 2), Event{t + 200, OpGoUnblock, 1, 1, 0}, Event{t + 400, OpGoBlock, ChanReceive, 0}, Event{t + 500, OpGoStart, 2, 2}))
	}
	return trace
}
