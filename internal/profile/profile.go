// Package profile reads the two pprof profiles that fill in what a trace
// cannot show, and spaces out the requests for them.
package profile

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/symbol"
)

// The profiles, by the runtime's names.
const (
	// Leaks proves that goroutines can never wake. Go 1.27 has it, and Go 1.26
	// does with GOEXPERIMENT=goroutineleakprofile. It forces a collection.
	Leaks = "goroutineleak"
	// Goroutines has the stacks that the tracer loses. It does not have their ids:
	// the form that does stops the world for as long as it takes.
	Goroutines = "goroutine"
)

// Record is the goroutines that have one stack.
type Record struct {
	Count int64
	Stack symbol.Stack
}

var (
	countLine = regexp.MustCompile(`(?m)^(\d{1,9}) @`)
	frameLine = regexp.MustCompile(`(?m)^#\t+0x[0-9a-f]+\t+(.+)\+0x[0-9a-f]+\t+(.+):(\d{1,9})$`)
)

// Parse reads a profile's text form, debug=1. It passes over what it does not know.
func Parse(text string) (records []Record) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		var r Record
		for _, frame := range frameLine.FindAllStringSubmatch(paragraph, -1) {
			line, _ := strconv.Atoi(frame[3])
			r.Stack = append(r.Stack, new(symbol.NewFrame(frame[1], frame[2], uint32(line))))
		}
		if count := countLine.FindStringSubmatch(paragraph); count != nil && r.Stack != nil {
			r.Count, _ = strconv.ParseInt(count[1], 10, 64)
			records = append(records, r)
		}
	}
	return records
}

// Key is the same for a stack in a profile and in a trace, which differ in the runtime's frames.
func Key(stack symbol.Stack) string {
	var key strings.Builder
	for _, f := range stack {
		if f.Code >= symbol.Library || f.Code == symbol.Standard && !f.IsPlumbing() {
			key.WriteString(f.Path() + "\n")
		}
	}
	return key.String()
}

const (
	minInterval = 10 * time.Second
	maxInterval = 10 * time.Minute
	// costShare is the share of one processor that requests may take.
	costShare = 100
)

// Schedule spaces out requests for one profile. Its zero value has made none.
type Schedule struct {
	last, interval time.Duration
	suspects       int64
}

// Due reports whether to ask now, at about the given cost in CPU time, and if
// so takes it as done. It asks only when there are more suspects than before.
func (s *Schedule) Due(now time.Duration, suspects int64, cost time.Duration) bool {
	s.suspects = min(s.suspects, suspects)
	if suspects == s.suspects || now-s.last < max(s.interval, cost*costShare) {
		return false
	}
	s.last, s.suspects, s.interval = now, suspects, min(max(2*s.interval, minInterval), maxInterval)
	return true
}
