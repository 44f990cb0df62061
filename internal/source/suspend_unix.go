//go:build unix

package source

import (
	"os"
	"os/signal"
	"syscall"
)

// ignoreSuspend turns off Ctrl-Z until the returned function is called. A
// program whose pprof client stops reading buffers its trace without limit.
func ignoreSuspend() (restore func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTSTP)
	return func() { signal.Stop(signals) }
}
