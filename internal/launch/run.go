package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/goconsole/goconsole/internal/source"
)

// Spec says what to run.
type Spec struct {
	Package string
	Args    []string
	// BuildOutput takes what the go command prints, and Output what the program does.
	BuildOutput, Output io.Writer
}

// Program is one that is running, or has run.
type Program struct {
	*process
	dir  string
	name string
}

// Run builds a main package and starts it.
func Run(ctx context.Context, spec Spec) (*Program, error) {
	dir, err := os.MkdirTemp("", "goconsole-run-")
	if err != nil {
		return nil, err
	}
	p := &Program{dir: dir, name: spec.Package}
	build := exec.CommandContext(ctx, "go", "build", "-o", dir+string(filepath.Separator), spec.Package)
	build.Stdout, build.Stderr = spec.BuildOutput, spec.BuildOutput
	if err := build.Run(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot build %s: %w", spec.Package, err), os.RemoveAll(dir))
	}
	built, _ := os.ReadDir(dir)
	if len(built) != 1 {
		return nil, errors.Join(fmt.Errorf("%s is not one main package", spec.Package), os.RemoveAll(dir))
	}
	cmd := exec.Command(filepath.Join(dir, built[0].Name()), spec.Args...)
	cmd.Stdout, cmd.Stderr = spec.Output, spec.Output
	if p.process, err = start(cmd); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return p, nil
}

// Source waits for the program to listen.
func (p *Program) Source(ctx context.Context) (*source.Source, error) {
	ctx, cancel := p.whileRunning(ctx)
	defer cancel()
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		src, err := source.Process(p.cmd.Process.Pid)
		if err == nil || time.Now().After(deadline) {
			return src, err
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
}

// Close ends the program, and returns its exit status if it had ended by itself.
func (p *Program) Close() (status int, err error) {
	if p.exited() {
		status = exitStatus(p.cmd.ProcessState)
	}
	p.stop(syscall.SIGTERM)
	return status, os.RemoveAll(p.dir)
}
