// Package decode reads Go's execution trace as a stream.
//
// A [Splitter] cuts the bytes into generations, and a [Decoder] turns each
// generation into scheduler events in the order that they happened. Neither
// allocates per event, and neither panics on bad input.
package decode

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
)

// Errors that callers tell apart. The returned errors wrap them.
var (
	ErrNotTrace = errors.New("not a Go execution trace")
	ErrVersion  = errors.New("unsupported trace format")
	ErrCorrupt  = errors.New("corrupt trace")
	ErrCutOff   = errors.New("the trace is cut off")
	ErrLimit    = errors.New("trace over the limit")
)

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

// HeaderSize is the length of the text that opens a trace.
const HeaderSize = 16

const maxBatchSize = 64 << 10

// op is the first byte of a record.
type op = byte

const (
	opBatch op = iota + 1
	opStacks
	opStack
	opStrings
	opString
	opCPUSamples
	opCPUSample
	opFrequency
	opProcsChange
	opProcStart
	opProcStop
	opProcSteal
	opProcStatus
	opGoCreate
	opGoCreateSyscall
	opGoStart
	opGoDestroy
	opGoDestroySyscall
	opGoStop
	opGoBlock
	opGoUnblock
	opSyscallBegin
	opSyscallEnd
	opSyscallEndBlocked
	opGoStatus
	opPauseBegin
	opPauseEnd
	opGCActive
	opGCBegin
	opGCEnd
	opSweepActive
	opSweepBegin
	opSweepEnd
	opAssistActive
	opAssistBegin
	opAssistEnd
	opHeapAlloc
	opHeapGoal
	opGoLabel
	opTaskBegin
	opTaskEnd
	opRegionBegin
	opRegionEnd
	opLog
	opGoSwitch
	opGoSwitchDestroy
	opGoCreateBlocked
	opGoStatusStack
	opExperimentBatch
	opSync
	opClockSnapshot
	opEndOfGeneration

	opFirstAllocEvent op = 128
)

// lastOp is the version table: for each format, by its Go minor version, the
// highest record that it may hold. Go 1.24 writes 1.23, and Go 1.27 writes 1.26.
var lastOp = map[int]op{
	22: opLog,
	23: opExperimentBatch,
	25: opClockSnapshot,
	26: opEndOfGeneration,
}

// operands counts the numbers after an event's time, plus one so that zero
// marks a byte that starts no event.
var operands = func() (table [256]uint8) {
	for count, ops := range [][]op{
		0: {opProcStop, opGoDestroy, opGoDestroySyscall, opSyscallEnd, opSyscallEndBlocked, opPauseEnd, opAssistEnd},
		1: {opGoCreateSyscall, opGCActive, opGCEnd, opSweepActive, opSweepBegin, opAssistActive, opAssistBegin, opHeapAlloc, opHeapGoal, opGoLabel},
		2: {opProcsChange, opProcStart, opProcStatus, opGoStart, opGoStop, opGoBlock, opSyscallBegin, opPauseBegin, opGCBegin, opSweepEnd, opTaskEnd, opGoSwitch, opGoSwitchDestroy},
		3: {opProcSteal, opGoCreate, opGoUnblock, opGoStatus, opRegionBegin, opRegionEnd, opGoCreateBlocked},
		4: {opTaskBegin, opLog, opGoStatusStack},
	} {
		for _, o := range ops {
			table[o] = uint8(count) + 1
		}
	}
	// GODEBUG=traceallocfree=1 adds these to the ordinary batches.
	for i, count := range []uint8{3, 3, 1, 2, 2, 1, 2, 2, 1} {
		table[int(opFirstAllocEvent)+i] = count + 1
	}
	return table
}()

// Version returns the Go minor version that names the format of the trace
// starting with header.
func Version(header []byte) (int, error) {
	digits, opens := bytes.CutPrefix(header[:min(len(header), HeaderSize)], []byte("go 1."))
	digits, closes := bytes.CutSuffix(bytes.TrimRight(digits, "\x00"), []byte(" trace"))
	minor, err := strconv.Atoi(string(digits))
	switch {
	case !opens || !closes || err != nil:
		return 0, ErrNotTrace
	case lastOp[minor] != 0:
		return minor, nil
	case minor < 22:
		return 0, fmt.Errorf("%w go 1.%d: build the program with Go 1.22 or later", ErrVersion, minor)
	default:
		return 0, fmt.Errorf("%w go 1.%d: this goconsole reads formats 1.22 to 1.26, so update it", ErrVersion, minor)
	}
}
