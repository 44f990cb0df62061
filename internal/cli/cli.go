// Package cli is the console's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/goconsole/goconsole/internal/config"
	"github.com/goconsole/goconsole/internal/format"
	"github.com/spf13/cobra"
)

// exitStatus is an outcome that has been reported already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

const (
	statusWarned exitStatus = 1
	statusFailed exitStatus = 2
)

// app holds what the flags and the configuration chose.
type app struct {
	config.Config
	settings settingFlags
	target   targetFlags
}

var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// Main runs the command line, and returns the exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	defer stop()
	root := (&app{Config: config.Default()}).rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	tell(err.Error())
	return int(statusFailed)
}

// tell prints one line on stderr. It may quote a target, so it is made safe.
func tell(message string) {
	fmt.Fprintln(os.Stderr, "console:", format.Text(strings.ReplaceAll(message, "\n", "; ")))
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "console [TARGET]",
		Short: "top for the tasks of a running Go process",
		Long: `Console shows what the tasks of a Go process are doing, and warns of the ones that misbehave.

TARGET is a pid, a program's name, a socket path, host:port or a URL of a process that
has goconsole, net/http/pprof or console-subscriber in it; or a trace file or a recording;
or - for standard input. With no target, it attaches to the local instrumented process,
or lets you pick one. With no terminal, it prints a report.

Exit status: 0; 1 when --fail-on matched; 2 for wrong usage, no connection or bad input.`,
		Example: `  console
  console 4242
  console localhost:6060
  console run ./cmd/server
  console report 4242 --for 10s --json`,
		Version:       version(),
		Args:          cobra.MaximumNArgs(1),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          a.attach,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	a.registerSettings(root)
	a.target.register(root)
	root.AddCommand(a.listCommand(), a.runCommand(), a.testCommand(), a.reportCommand(), a.recordCommand(), a.exportCommand(), a.configCommand())
	addCompletions(root)
	return root
}

// release is set by the linker in a release archive.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version + ", built with " + info.GoVersion
	}
	return release + ", built with " + runtime.Version()
}
