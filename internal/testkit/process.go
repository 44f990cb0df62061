package testkit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Process is a child that is killed when the test ends.
type Process struct {
	*exec.Cmd
	// Target is its pid as the console takes it.
	Target string
	t      testing.TB
	input  io.Writer
	output buffer
	done   chan struct{}
}

type buffer struct {
	mu    sync.Mutex
	bytes bytes.Buffer
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes.Write(p)
}

// Spawn starts a command. Leading arguments of the form NAME=value set its environment.
func Spawn(t testing.TB, args ...string) *Process {
	t.Helper()
	p := &Process{Cmd: Command(context.Background(), args), t: t, done: make(chan struct{})}
	p.Stdout, p.Stderr = &p.output, &p.output
	var err error
	p.input, err = p.StdinPipe()
	Must(t, err)
	Must(t, p.Start())
	p.Target = strconv.Itoa(p.Process.Pid)
	go func() {
		defer close(p.done)
		_ = p.Cmd.Wait() // tests read ProcessState
	}()
	t.Cleanup(p.Kill)
	return p
}

// Command takes its arguments as [Spawn] does.
func Command(ctx context.Context, args []string) *exec.Cmd {
	env := os.Environ()
	for strings.Contains(args[0], "=") {
		env, args = append(env, args[0]), args[1:]
	}
	// The user's own config must not reach a test, and the go command needs theirs.
	if filepath.Base(args[0]) == "console" && !slices.ContainsFunc(env, func(v string) bool { return strings.HasPrefix(v, "XDG_CONFIG_HOME="+scratch.dir) }) {
		at := 1
		if len(args) > 1 && (args[1] == "run" || args[1] == "test" || args[1] == "__complete") {
			at = 2
		}
		args = slices.Insert(slices.Clone(args), at, "--config="+os.DevNull)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.WaitDelay = env, Patience/10
	return cmd
}

// Start is Spawn for the subject or the demo. It returns once that says it is running.
func Start(t testing.TB, args ...string) *Process {
	t.Helper()
	p := Spawn(t, args...)
	p.Await(`running \[`)
	return p
}

// Output is all that the process has printed, on either stream.
func (p *Process) Output() string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return p.output.bytes.String()
}

// Await waits for output that matches pattern, and returns its last group.
func (p *Process) Await(pattern string) string {
	p.t.Helper()
	return p.awaitFrom(0, pattern)
}

func (p *Process) awaitFrom(offset int, pattern string) string {
	p.t.Helper()
	var match []string
	re := regexp.MustCompile(pattern)
	Eventually(p.t, func() error {
		alive := p.Alive()
		if match = re.FindStringSubmatch(p.Output()[offset:]); match == nil && !alive {
			p.t.Fatalf("%s ended before printing %q:\n%s", p.Path, pattern, p.Output())
		}
		return Expect(match != nil, "no %q in:\n%s", pattern, p.Output())
	})
	return match[len(match)-1]
}

// Ask sends the subject a command, and returns its answer.
func (p *Process) Ask(command string) string {
	p.t.Helper()
	offset := len(p.Output())
	p.Type(command)
	return p.awaitFrom(offset, regexp.QuoteMeta(command)+`: (.*)\n`)
}

// AskNumber is Ask for an answer that is a number.
func (p *Process) AskNumber(command string) float64 {
	p.t.Helper()
	n, err := strconv.ParseFloat(p.Ask(command), 64)
	Must(p.t, err)
	return n
}

// Alive reports whether the process has yet to end.
func (p *Process) Alive() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Wait waits for the process to end, and returns its exit status.
func (p *Process) Wait() int {
	p.t.Helper()
	Eventually(p.t, func() error { return Expect(!p.Alive(), "%s is still running:\n%s", p.Path, p.Output()) })
	return p.ProcessState.ExitCode()
}

// Kill ends the process and waits for it.
func (p *Process) Kill() {
	_ = p.Process.Kill() // it may have ended
	<-p.done
}

// Result is the outcome of a command that has ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a command to its end. Its arguments are as for [Spawn].
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	return RunIn(t, "", nil, args...)
}

// RunIn is Run in a directory, with something on standard input.
func RunIn(t testing.TB, dir string, input io.Reader, args ...string) Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := Command(ctx, args)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, input, &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		Must(t, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Type sends a line to the process's standard input.
func (p *Process) Type(line string) {
	p.t.Helper()
	_, err := fmt.Fprintln(p.input, line)
	Must(p.t, err)
}
