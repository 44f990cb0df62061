// Package launch builds a Go program, starts it, and makes it a source.
package launch

import (
	"os"
	"os/exec"
	"runtime"
	"time"
)

// stopGrace is how long a program has to end by itself when asked to.
const stopGrace = 3 * time.Second

// process is a child that ends with the console, along with all that it started.
type process struct {
	cmd  *exec.Cmd
	done chan struct{}
}

func start(cmd *exec.Cmd) (*process, error) {
	p := &process{cmd, make(chan struct{})}
	cmd.SysProcAttr, cmd.WaitDelay = childAttributes(), time.Second
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the thread that forked ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		err := cmd.Start()
		if started <- err; err == nil {
			_ = cmd.Wait() // the exit status is read from ProcessState
		}
	}()
	return p, <-started
}

func (p *process) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// stop asks the process to end with sig, and then makes it.
func (p *process) stop(sig os.Signal) {
	if !p.exited() && signalGroup(p.cmd.Process, sig) == nil {
		select {
		case <-p.done:
		case <-time.After(stopGrace):
		}
	}
	_ = signalGroup(p.cmd.Process, os.Kill) // it fails if all have ended, which is the aim
	<-p.done
}
