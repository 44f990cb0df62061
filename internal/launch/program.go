package launch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const autoPackage = "github.com/goconsole/goconsole/instrument/auto"

// Spec says what to run.
type Spec struct {
	// GoArgs are the flags and packages for the go command, and Args those for the program.
	GoArgs, Args []string
	Input        io.Reader
	// BuildOutput takes what is printed before the program starts, and Output the rest.
	BuildOutput, Output io.Writer
}

// Program is one that is running, or has run.
type Program struct {
	*process
	name, dir string
	// traces is where stubs connect. It is nil for a program that serves gRPC itself.
	traces *net.UnixListener
}

// Run builds a main package and starts it.
func Run(ctx context.Context, spec Spec) (*Program, error) {
	return launch(spec, func(p *Program, o *overlay, flags goFlags, targets, _ []string) (*exec.Cmd, error) {
		packages, err := list(ctx, flags, spec.BuildOutput, append([]string{"-deps"}, targets...)...)
		if err != nil {
			return nil, err
		}
		roots := slices.DeleteFunc(slices.Clone(packages), func(p listed) bool { return p.DepOnly })
		if len(roots) != 1 || roots[0].Name != "main" {
			return nil, fmt.Errorf("%s is not one main package; for tests, use `console test`", p.name)
		}
		program, fromFiles := filepath.Base(roots[0].Dir), strings.HasSuffix(targets[0], ".go")
		if fromFiles {
			program = strings.TrimSuffix(filepath.Base(targets[0]), ".go")
			targets = append(targets, filepath.Join(filepath.Dir(targets[0]), symbol.StubFile))
		}
		instrumented := slices.ContainsFunc(packages, func(p listed) bool { return p.ImportPath == autoPackage })
		for _, pkg := range packages {
			// With the stub in each of the user's packages, it runs before any of their code.
			if !pkg.DepOnly || !instrumented && pkg.Module != nil && pkg.Module.Main {
				err = errors.Join(err, o.add(filepath.Join(pkg.Dir, symbol.StubFile), stubData{pkg.Name, program, instrumented}))
			}
		}
		ours, flagsErr := o.flags(flags)
		if err = errors.Join(err, flagsErr); err != nil {
			return nil, err
		}
		binary := filepath.Join(p.dir, "bin", program+executableSuffix)
		build := exec.CommandContext(ctx, "go", slices.Concat([]string{"build"}, flags, ours, []string{"-o", binary}, targets)...)
		build.Stdout, build.Stderr = spec.BuildOutput, spec.BuildOutput
		if err := build.Run(); err != nil {
			return nil, fmt.Errorf("cannot build %s: %w", p.name, err)
		}
		cmd := exec.Command(binary, spec.Args...)
		if instrumented {
			cmd.Env = append(os.Environ(), "GOCONSOLE_WAIT=10s")
			return cmd, nil
		}
		return cmd, p.listen(cmd)
	})
}

// Test starts `go test`, with the packages one at a time so that they do not starve each other.
func Test(ctx context.Context, spec Spec) (*Program, error) {
	return launch(spec, func(p *Program, o *overlay, flags goFlags, targets, rest []string) (*exec.Cmd, error) {
		packages, err := list(ctx, flags, spec.BuildOutput, targets...)
		for _, pkg := range packages {
			if len(pkg.TestGoFiles)+len(pkg.XTestGoFiles) > 0 {
				err = errors.Join(err, o.add(filepath.Join(pkg.Dir, symbol.TestStubFile), stubData{Package: pkg.Name, Program: pkg.ImportPath}))
			}
		}
		ours, flagsErr := o.flags(flags)
		if err = errors.Join(err, flagsErr); err != nil {
			return nil, err
		}
		// Flags that the go command does not know end its list of packages, so those come first.
		cmd := exec.Command("go", slices.Concat([]string{"test", "-count=1"}, targets, flags, ours, []string{"-p=1"}, rest)...)
		return cmd, p.listen(cmd)
	})
}

func launch(spec Spec, prepare func(p *Program, o *overlay, flags goFlags, targets, rest []string) (*exec.Cmd, error)) (_ *Program, err error) {
	flags, targets, rest := splitGoArgs(spec.GoArgs)
	if len(targets) == 0 {
		targets = []string{"."}
	}
	if len(flags.only("C")) > 0 {
		return nil, errors.New("-C is not supported; change to that directory first")
	}
	p := &Program{name: strings.Join(targets, " ")}
	if p.dir, err = os.MkdirTemp("", "goconsole-run-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, p.cleanUp())
		}
	}()
	o, err := newOverlay(p.dir, flags)
	if err != nil {
		return nil, err
	}
	cmd, err := prepare(p, o, flags, targets, rest)
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = spec.Input, spec.Output, spec.Output
	p.process, err = start(cmd)
	return p, err
}

func (p *Program) listen(cmd *exec.Cmd) (err error) {
	path := filepath.Join(p.dir, "trace")
	cmd.Env = append(os.Environ(), stubVariable+"="+path)
	p.traces, err = net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
	return err
}

// Source follows the program until it exits.
func (p *Program) Source() *source.Source {
	if p.traces != nil {
		return source.Piped(p.name, p.accept)
	}
	return source.Starting(p.name, p.cmd.Process.Pid, p.done)
}

// pollInterval is how often a wait for a connection looks up to see whether to go on.
const pollInterval = 20 * time.Millisecond

func (p *Program) accept(ctx context.Context) (*pb.Target, io.ReadCloser, error) {
	for ctx.Err() == nil {
		// A program can connect, write all of its trace and exit before it is accepted.
		exited := p.exited()
		_ = p.traces.SetDeadline(time.Now().Add(pollInterval))
		conn, err := p.traces.Accept()
		switch {
		case err == nil:
			return greet(conn)
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return nil, nil, err
		case exited:
			return nil, nil, io.EOF
		}
	}
	return nil, nil, ctx.Err()
}

func greet(conn net.Conn) (*pb.Target, io.ReadCloser, error) {
	r := bufio.NewReader(conn)
	hello, _ := r.ReadSlice('\n') // without it, there is no trace either
	parts := append(strings.Split(strings.ToValidUTF8(strings.TrimSpace(string(hello)), ""), "\t"), "", "")
	pid, _ := strconv.ParseInt(parts[0], 10, 64)
	return &pb.Target{Pid: pid, GoVersion: parts[1], Program: parts[2]}, struct {
		io.Reader
		io.Closer
	}{r, conn}, nil
}

// Signal passes a signal on to the program, and to all that it has started.
func (p *Program) Signal(sig os.Signal) {
	if !p.exited() {
		_ = signalGroup(p.cmd.Process, sig) // it may have just ended
	}
}

// Status returns the program's exit status, and whether it has exited.
func (p *Program) Status() (status int, exited bool) {
	if !p.exited() {
		return 0, false
	}
	return exitStatus(p.cmd.ProcessState), true
}

// Close ends the program if it is running.
func (p *Program) Close() error {
	p.stop(syscall.SIGTERM)
	return p.cleanUp()
}

func (p *Program) cleanUp() error {
	if p.traces != nil {
		_ = p.traces.Close() // its file goes with the directory
	}
	return os.RemoveAll(p.dir)
}
