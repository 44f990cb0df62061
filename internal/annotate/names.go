package annotate

import (
	"bytes"
	"log/slog"
	"runtime"
	"runtime/trace"
)

type name struct {
	label *categories
	value string
}

var names registry[name]

func (n name) log() {
	if trace.IsEnabled() {
		n.label.log(Named, n.value)
	}
}

// Naming is a name that is ready to be given to a goroutine.
type Naming struct {
	label  *categories
	fields string
}

// NewNaming reads the fields at once, so that their owner may go on to change them.
func NewNaming(name string, fields []slog.Attr) Naming {
	return Naming{Label{Name: name, Blocking: IsBlocking(fields)}.categories(), formatFields(fields)}
}

// Apply names the calling goroutine, and returns its id for [Forget].
func (n Naming) Apply() (goroutine uint64) {
	// The id is the only link from a goroutine to its events that outlasts a trace.
	var header [32]byte
	goroutine, _ = ParseValue(bytes.TrimPrefix(header[:runtime.Stack(header[:], false)], []byte("goroutine ")))
	given := name{n.label, encodeValue(goroutine, n.fields)}
	names.put(goroutine, given, given.log)
	return goroutine
}

// Forget frees the memory of a goroutine's name.
func Forget(goroutine uint64) { names.remove(goroutine) }
