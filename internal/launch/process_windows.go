package launch

import (
	"os"
	"syscall"
)

func childAttributes() *syscall.SysProcAttr { return nil }

// signalGroup kills the process, since Windows cannot send it a signal.
func signalGroup(p *os.Process, _ os.Signal) error { return p.Kill() }

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }

const executableSuffix = ".exe"

// OtherSignals is empty on Windows.
var OtherSignals []os.Signal
