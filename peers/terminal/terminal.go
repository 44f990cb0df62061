// Package terminal runs a program in a real pseudo-terminal, and reads its screen.
package terminal

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
	"github.com/goconsole/goconsole/internal/testkit"
)

// Terminal is closed, and its program killed, when the test ends.
type Terminal struct {
	vt10x.Terminal
	*exec.Cmd
	PTY  *os.File
	t    testing.TB
	done chan struct{}
}

// Start takes its command as testkit.Spawn does.
func Start(t testing.TB, width, height int, command ...string) *Terminal {
	t.Helper()
	term := &Terminal{t: t, done: make(chan struct{})}
	term.Cmd = testkit.Command(context.Background(), append([]string{"TERM=xterm-256color", "LANG=en_US.UTF-8"}, command...))
	var err error
	term.PTY, err = pty.StartWithSize(term.Cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	testkit.Must(t, err)
	term.Terminal = vt10x.New(vt10x.WithSize(width, height), vt10x.WithWriter(term.PTY))
	go func() {
		defer close(term.done)
		for output := bufio.NewReader(term.PTY); term.Parse(output) == nil; {
			continue
		}
		_ = term.Cmd.Wait() // tests read ProcessState
	}()
	t.Cleanup(term.Close)
	return term
}

// Close kills the program.
func (term *Terminal) Close() {
	_ = term.Process.Kill() // it may have ended
	<-term.done
	_ = term.PTY.Close()
}

// Screen returns the text shown.
func (term *Terminal) Screen() string { return term.Terminal.String() }

// Type sends keys.
func (term *Terminal) Type(keys string) {
	_, err := io.WriteString(term.PTY, keys)
	testkit.Must(term.t, err)
}

// Await waits for a screen that matches every pattern, or does not if it starts with "NOT ".
func (term *Terminal) Await(patterns ...string) {
	term.t.Helper()
	testkit.Eventually(term.t, func() error { return testkit.Shows(term.Screen(), patterns) })
}

// Wait returns the program's exit status.
func (term *Terminal) Wait() int {
	term.t.Helper()
	testkit.Eventually(term.t, func() error {
		select {
		case <-term.done:
			return nil
		default:
			return testkit.Expect(false, "it is still running:\n%s", term.Screen())
		}
	})
	return term.ProcessState.ExitCode()
}
