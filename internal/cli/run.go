package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/launch"
	"github.com/goconsole/goconsole/internal/report"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/spf13/cobra"
)

func (a *app) runCommand() *cobra.Command {
	return a.launchCommand(&cobra.Command{
		Use:   "run [FLAG...] PACKAGE [ARG...]",
		Short: "Build a program, start it, and attach to it",
		Long: `Run builds any main package, with no change to its source, and watches it from its start.

Flags before PACKAGE that the console does not know go to "go build". With --json,
--fail-on or --for it prints a report in place of opening the console, and the
program's output goes to stderr. The program's exit status passes through.`,
		Example: `  console run ./cmd/server -port 8080
  console run -race -tags integration ./cmd/server
  console run --fail-on any --json ./cmd/batch`,
	}, func(ctx context.Context, spec launch.Spec, rest []string) (*launch.Program, error) {
		// Like "go run", it takes one package, or several files.
		n := 1
		for strings.HasSuffix(rest[0], ".go") && n < len(rest) && strings.HasSuffix(rest[n], ".go") {
			n++
		}
		spec.GoArgs, spec.Args = append(spec.GoArgs, rest[:n]...), rest[n:]
		return launch.Run(ctx, spec)
	})
}

func (a *app) testCommand() *cobra.Command {
	return a.launchCommand(&cobra.Command{
		Use:   "test [FLAG...] PACKAGE... [GO TEST FLAG...]",
		Short: "Run a package's tests, and attach to them",
		Long: `Test runs "go test" on one package at a time, and watches each test binary.

With --json, --fail-on or --for it prints one report of them all in place of
opening the console. The exit status is 1 if a test fails or --fail-on matches.`,
		Example: `  console test ./queue -run TestDrain
  console test --fail-on any ./...`,
	}, func(ctx context.Context, spec launch.Spec, rest []string) (*launch.Program, error) {
		spec.GoArgs = append(spec.GoArgs, rest...)
		return launch.Test(ctx, spec)
	})
}

func (a *app) launchCommand(cmd *cobra.Command, start func(context.Context, launch.Spec, []string) (*launch.Program, error)) *cobra.Command {
	var flags reportFlags
	flags.register(cmd, "report after this long, and stop the program")
	// The go command's flags have one dash, which the flag parser would take apart.
	cmd.DisableFlagParsing = true
	cmd.PersistentPreRunE = func(*cobra.Command, []string) error { return nil }
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		goArgs, rest, err := parseLeadingFlags(cmd, args)
		if help, _ := cmd.Flags().GetBool("help"); help {
			return cmd.Help()
		}
		if err == nil && len(rest) == 0 {
			err = fmt.Errorf("%s needs a package; see `%s --help`", cmd.Name(), cmd.CommandPath())
		}
		if err = cmp.Or(err, a.loadSettings()); err != nil {
			return err
		}
		output := new(launch.Output)
		spec := launch.Spec{GoArgs: goArgs, BuildOutput: os.Stderr, Output: output}
		reporting := flags.json || flags.failOn != nil || flags.span != 0 || !hasTerminal()
		if reporting {
			spec.Input, spec.Output = os.Stdin, os.Stderr
		}
		program, err := start(cmd.Context(), spec, rest)
		if err != nil {
			return err
		}
		if reporting {
			err = a.reportOn(cmd.Context(), program, flags)
		} else {
			defer forward(program, launch.OtherSignals)()
			err = a.show(cmd.Context(), withStatus(program), output)
		}
		status, _ := program.Status()
		if err = cmp.Or(err, program.Close()); err == nil && status != 0 {
			printLastWords(output.Lines())
			return exitStatus(status)
		}
		return err
	}
	return cmd
}

// printLastWords keeps the reason for a failure from going with the screen.
func printLastWords(lines []string) {
	const most = 40
	first := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "panic: ") || strings.HasPrefix(l, "fatal error: ") })
	if first < 0 {
		first = max(len(lines)-most, 0)
	}
	for _, line := range lines[first:min(first+most, len(lines))] {
		fmt.Fprintln(os.Stderr, format.Text(line))
	}
}

// parseLeadingFlags takes our flags from before the package, and returns the others.
func parseLeadingFlags(cmd *cobra.Command, args []string) (goArgs, rest []string, err error) {
	var ours []string
	cmd.Flags().AddFlagSet(cmd.InheritedFlags())
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if args[0] == "--" {
			args = args[1:]
			break
		}
		name, _, hasValue := strings.Cut(args[0], "=")
		flag, list, n := cmd.Flags().Lookup(strings.TrimPrefix(name, "--")), &goArgs, 1
		if len(name) == 2 {
			flag = cmd.Flags().ShorthandLookup(name[1:])
		}
		if flag != nil {
			list = &ours
		}
		if !hasValue && (flag != nil && flag.NoOptDefVal == "" || flag == nil && launch.TakesValue(name)) {
			n = min(2, len(args))
		}
		*list, args = append(*list, args[:n]...), args[n:]
	}
	if err := cmd.Flags().Parse(ours); err != nil {
		return nil, nil, cmd.FlagErrorFunc()(cmd, err)
	}
	return goArgs, args, nil
}

// reportOn leaves it to the program to act on a signal, and reports when it ends.
func (a *app) reportOn(ctx context.Context, program *launch.Program, flags reportFlags) error {
	defer forward(program, append(stopSignals, launch.OtherSignals...))()
	src := program.Source()
	err := a.report(context.WithoutCancel(ctx), src, flags)
	if _, exited := program.Status(); exited && errors.Is(err, report.ErrNothing) {
		tell(err.Error())
		return flags.print(report.Empty(src.Name))
	}
	return err
}

// forward passes signals on until the returned function is called. The third
// request to stop is a kill, so that a program which ignores them can be left.
func forward(program *launch.Program, signals []os.Signal) (stop func()) {
	received := make(chan os.Signal, 4)
	if len(signals) > 0 {
		signal.Notify(received, signals...)
	}
	go func() {
		requests := 0
		for sig := range received {
			if sig == os.Interrupt || sig == syscall.SIGTERM {
				if requests++; requests >= 3 {
					sig = os.Kill
				}
			}
			program.Signal(sig)
		}
	}()
	return func() {
		signal.Stop(received)
		close(received)
	}
}

// withStatus ends the stream with how the program did, for the screen to show.
func withStatus(program *launch.Program) *source.Source {
	src := program.Source()
	stream := src.Stream
	src.Stream = func(ctx context.Context, sink source.Sink) error {
		err := stream(ctx, sink)
		if status, exited := program.Status(); exited {
			return fmt.Errorf("%w with status %d; O shows its output", source.ErrGone, status)
		}
		return err
	}
	return src
}
