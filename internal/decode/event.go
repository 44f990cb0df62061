package decode

// Kind says what an [Event] is, and so which of its fields are set.
type Kind uint8

// Every event has Time. G is the goroutine that it is about.
const (
	_ Kind = iota
	// Create: G, with ID, is new and in Status. Other started it at Stack, to
	// run Entry. G is the slot of an earlier goroutine if a gap hid its end.
	Create
	// Present: G, with ID, has been in Status since the generation began. It
	// comes before G's other events, and sometimes has Stack. Proc is the
	// processor that G holds, if it is running or in a system call.
	Present
	// Start: G got processor Proc.
	Start
	// Stop: G left its processor at Stack, for reason Text, but is ready to run.
	Stop
	// Block: G began to wait at Stack, for reason Text.
	Block
	// Unblock: G is ready again. Other, if any, did that at Stack.
	Unblock
	// Switch: coroutine Other now waits, and G runs in its place on Proc.
	Switch
	// SwitchExit is Switch where Other has ended.
	SwitchExit
	// Exit: G ended.
	Exit
	// SyscallBegin: G entered a system call or C code at Stack.
	SyscallBegin
	// SyscallEnd: G is back, and runs on Proc.
	SyscallEnd
	// SyscallEndBlocked: G is back, and must wait for a processor.
	SyscallEndBlocked
	// ProcLost: the processor of G, which is in a system call, was given away.
	ProcLost
	// AssistBegin, at Stack, and AssistEnd enclose G's work for the garbage collector.
	AssistBegin
	AssistEnd
	// PauseBegin and PauseEnd enclose a stop of the world, for reason Text.
	PauseBegin
	PauseEnd
	// TaskBegin: G began the runtime/trace task ID, named Text, at Stack.
	TaskBegin
	// TaskEnd: G ended the runtime/trace task ID.
	TaskEnd
	// RegionBegin and RegionEnd enclose the region Text of G.
	RegionBegin
	RegionEnd
	// Log: G logged Value under the category Text, at Stack.
	Log
)

// Event is one thing that happened. Fields that its Kind does not name hold
// leftovers from earlier events.
type Event struct {
	// Time is in nanoseconds on the trace's clock. It can go back by up to
	// maxSkew from one goroutine's event to another's, and to before the generation's start.
	Time        int64
	ID          uint64
	Stack       StackID
	Entry       StackID
	Text, Value StringID
	G, Other    Slot
	// Proc is a processor's number, or NoProc.
	Proc   uint16
	Kind   Kind
	Status Status
}

// NoProc stands for an unknown processor, or one with a number past it.
const NoProc = 1024

// Totals are the facts about the whole process that need no order.
type Totals struct {
	// Events counts the records read, each of which the tracer had to write.
	Events uint64
	// Parks counts the times that a thread gave up its processor.
	Parks    uint64
	GCCycles uint64
	// HeapLive and HeapGoal are the latest sizes in bytes, or 0 if none was seen.
	HeapLive, HeapGoal uint64
	// Procs is GOMAXPROCS.
	Procs uint64
	// Threads counts those that ran Go code or sat in a system call in the
	// current generation.
	Threads int
}
