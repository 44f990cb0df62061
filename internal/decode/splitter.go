package decode

import (
	"encoding/binary"
	"fmt"
)

// maxBatchHeader is two bytes and four numbers.
const maxBatchHeader = 2 + 4*binary.MaxVarintLen64

// Splitter is an io.Writer that cuts a trace, written in pieces of any size,
// into generations. It passes over generations that it has already emitted.
type Splitter struct {
	// Emit takes over each whole generation.
	Emit func(*Generation) error
	// Limit is the largest size of a generation, in bytes.
	Limit int
	// Oversize is told of each generation that is dropped for its size. An
	// error from it ends the stream.
	Oversize func() error

	version int    // 0 until the header is read
	partial []byte // the start of a header whose end is yet to come
	fill    []byte // where the rest of the current batch goes
	discard int    // how much of the current batch is left to pass over

	current *Generation
	reading uint64 // number of the generation being read, 0 between two
	keeping bool   // whether it goes into current
	emitted uint64 // number of the last generation emitted
	gap     bool
}

// Rewind readies s for the same trace to be written again from its header, as
// a flight recorder does.
func (s *Splitter) Rewind() {
	s.version, s.partial, s.fill, s.discard = 0, s.partial[:0], nil, 0
	s.reading, s.keeping = 0, false
}

// Restart readies s for a new trace of the same process, after a pause.
func (s *Splitter) Restart() {
	s.Rewind()
	s.gap = true
}

// Write implements io.Writer.
func (s *Splitter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		var n int
		var err error
		switch {
		case len(s.fill) > 0:
			n = copy(s.fill, rest)
			s.fill = s.fill[n:]
		case s.discard > 0:
			n = min(s.discard, len(rest))
			s.discard -= n
		case s.version == 0:
			n, err = s.readTraceHeader(rest)
		default:
			n, err = s.readBatchHeader(rest)
		}
		if err != nil {
			return len(p) - len(rest), err
		}
		rest = rest[n:]
	}
	return len(p), nil
}

// Close ends the trace. It returns [ErrCutOff] if a generation is unfinished.
func (s *Splitter) Close() error {
	switch {
	case s.version == 0:
		return ErrNotTrace
	case len(s.partial) > 0, len(s.fill) > 0, s.discard > 0:
		return ErrCutOff
	case s.reading != 0 && lastOp[s.version] >= opEndOfGeneration:
		return ErrCutOff
	case s.keeping && !s.current.tablesWhole():
		return ErrCutOff
	}
	return s.endGeneration()
}

func (s *Splitter) readTraceHeader(p []byte) (n int, err error) {
	n = min(len(p), HeaderSize-len(s.partial))
	s.partial = append(s.partial, p[:n]...)
	if len(s.partial) == HeaderSize {
		s.version, err = Version(s.partial)
		s.partial = s.partial[:0]
	}
	return n, err
}

func (s *Splitter) readBatchHeader(p []byte) (int, error) {
	held := len(s.partial)
	s.partial = append(s.partial, p[:min(len(p), maxBatchHeader-held)]...)
	r := reader{rest: s.partial}
	kind := r.op()
	switch {
	case kind > lastOp[s.version], kind != opBatch && kind != opExperimentBatch && kind != opEndOfGeneration:
		return 0, corrupt("byte %d where a batch should start", kind)
	case kind == opEndOfGeneration:
		s.partial = s.partial[:0]
		return 1, s.endGeneration()
	case kind == opExperimentBatch:
		r.op()
	}
	number, thread, ticks, size := r.number(), r.number(), r.number(), r.number()
	if r.short && len(s.partial) < maxBatchHeader {
		return len(p), nil
	}
	if r.short || number == 0 || size > maxBatchSize {
		return 0, corrupt("bad batch header")
	}
	used := len(s.partial) - len(r.rest) - held
	s.partial = s.partial[:0]

	if err := s.enterGeneration(number); err != nil {
		return 0, err
	}
	if s.keeping && s.current.size+int(size) > s.Limit {
		s.keeping, s.current = false, nil
		if err := s.Oversize(); err != nil {
			return 0, err
		}
	}
	if s.keeping && kind == opBatch {
		s.fill = s.current.addBatch(thread, ticks, int(size))
	} else {
		s.discard = int(size)
	}
	return used, nil
}

func (s *Splitter) enterGeneration(number uint64) error {
	if number == s.reading {
		return nil
	}
	if number < s.reading || s.reading != 0 && lastOp[s.version] >= opEndOfGeneration {
		return corrupt("generation %d starts inside generation %d", number, s.reading)
	}
	// Before format 1.26, only the start of the next one ends a generation.
	if err := s.endGeneration(); err != nil {
		return err
	}
	s.reading, s.keeping = number, number > s.emitted
	if s.keeping {
		s.current = new(Generation)
	}
	return nil
}

func (s *Splitter) endGeneration() error {
	number, keep := s.reading, s.keeping
	s.reading, s.keeping = 0, false
	if !keep {
		return nil
	}
	s.current.Number, s.current.AfterGap = number, s.gap || number != s.emitted+1
	s.current.version = s.version
	s.emitted, s.gap = number, false
	whole := s.current
	s.current = nil
	if err := s.Emit(whole); err != nil {
		return fmt.Errorf("generation %d: %w", number, err)
	}
	return nil
}
