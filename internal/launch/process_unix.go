//go:build unix

package launch

import (
	"os"
	"syscall"
)

// signalGroup reaches the process and all that it started.
func signalGroup(p *os.Process, sig os.Signal) error {
	number, _ := sig.(syscall.Signal)
	return syscall.Kill(-p.Pid, number)
}

// exitStatus follows the shell in giving 128 plus the signal that ended a process.
func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

const executableSuffix = ""

// OtherSignals are those to pass on that do not ask the console itself to stop.
var OtherSignals = []os.Signal{syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}
