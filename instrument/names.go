package instrument

import (
	"log/slog"

	"github.com/goconsole/goconsole/internal/annotate"
)

// Go starts f in a goroutine with a name and fields. Tasks of one name are one
// group, so put what varies in the fields. A nil f starts nothing.
func Go(name string, f func(), fields ...slog.Attr) {
	if f == nil {
		return
	}
	naming := annotate.NewNaming(name, fields)
	go func() {
		defer annotate.Forget(naming.Apply())
		f()
	}()
}

// Name gives the calling goroutine a name and fields, in place of any that it
// had. Call forget when the goroutine ends, to free the memory that they take:
//
//	defer instrument.Name("compactor")()
func Name(name string, fields ...slog.Attr) (forget func()) {
	goroutine := annotate.NewNaming(name, fields).Apply()
	return func() { annotate.Forget(goroutine) }
}

// Blocking is a field that declares a task to block or compute by design. Such
// a task raises no never-yielded, long-polls or blocking-call warning.
func Blocking() slog.Attr { return slog.Bool(annotate.BlockingKey, true) }

// WatchChannel shows the depth and capacity of ch over time. It does not keep
// ch alive. Channels of one name are shown as their sum.
func WatchChannel[T any](name string, ch <-chan T) { annotate.Watch(name, ch) }
