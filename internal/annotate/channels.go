package annotate

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"
	"weak"
)

type channel struct {
	label *categories
	// A channel is a pointer to the runtime's record of it, so it can be held weakly.
	record weak.Pointer[byte]
	place  Place
}

// Place is a line of code.
type Place struct {
	Function, File string
	Line           int
}

var channels struct {
	sync.Mutex
	watched []channel
}

// Watch samples ch while the process is traced, until it is collected. Its
// place is that of the caller's caller.
func Watch[T any](name string, ch <-chan T) {
	if ch == nil {
		return
	}
	var pcs [1]uintptr
	runtime.Callers(3, pcs[:])
	caller, _ := runtime.CallersFrames(pcs[:]).Next()
	added := channel{
		Label{Name: name}.categories(), weak.Make((*byte)(reflect.ValueOf(ch).UnsafePointer())),
		Place{caller.Function, caller.File, caller.Line},
	}

	channels.Lock()
	defer channels.Unlock()
	channels.watched = slices.DeleteFunc(channels.watched, func(c channel) bool { return c.record == added.record || c.record.Value() == nil })
	if len(channels.watched) == maxChannels {
		forgotten.Add(1)
		return
	}
	channels.watched = append(channels.watched, added)
}

// Sample logs the depth of each watched channel. Those of one name are summed.
func Sample() {
	type total struct {
		length, capacity int
		place            Place
	}
	totals := map[*categories]total{}
	channels.Lock()
	for _, c := range channels.watched {
		if record := c.record.Value(); record != nil {
			// Length and capacity do not depend on the type of the elements.
			ch, sum := *(*chan struct{})(unsafe.Pointer(&record)), totals[c.label]
			totals[c.label] = total{sum.length + len(ch), sum.capacity + cap(ch), c.place}
		}
	}
	channels.Unlock()
	for label, sum := range totals {
		label.log(Sampled, fmt.Sprintf("%d %d %d %s %s", sum.length, sum.capacity, sum.place.Line, sum.place.Function, sum.place.File))
	}
	if n := forgotten.Load(); n > 0 {
		unlabelled.log(Forgot, encodeValue(n, ""))
	}
}

// ParseSample reads the fields of a [Sampled] log. What is bad reads as zero.
func ParseSample(fields []byte) (capacity int, place Place) {
	parts := append(strings.SplitN(string(fields), " ", 4), "", "", "")
	capacity, _ = strconv.Atoi(parts[0])
	place.Line, _ = strconv.Atoi(parts[1])
	place.Function, place.File = parts[2], parts[3]
	return capacity, place
}
