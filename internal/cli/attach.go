package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gdamore/tcell/v2"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/ui"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

var errNoProcess = errors.New("no instrumented process is running; try `console run PACKAGE`, or add " + source.ImportLine + " to yours")

func (a *app) attach(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	src, err := a.open(ctx, args)
	if errors.Is(err, os.ErrNotExist) && len(args) > 0 {
		cmd.SuggestionsMinimumDistance = 2
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return fmt.Errorf("%w; did you mean `console %s`?", err, near[0])
		}
	}
	switch {
	case err != nil:
		return err
	case !hasTerminal():
		return a.report(ctx, src, reportFlags{span: defaultSpan(src)})
	default:
		return a.show(ctx, src, nil)
	}
}

func hasTerminal() bool { return term.IsTerminal(int(os.Stdout.Fd())) }

func (a *app) chooseLocal(ctx context.Context) (*source.Source, error) {
	targets, err := source.List(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(targets) == 0:
		return nil, errNoProcess
	case len(targets) == 1:
		return source.Program(targets[0], targets)
	case !hasTerminal():
		return nil, fmt.Errorf("%d instrumented processes are running; give the pid of one from `console list`", len(targets))
	}
	screen, err := newScreen()
	if err != nil {
		return nil, err
	}
	chosen, err := ui.Pick(screen, targets, a.uiOptions())
	if chosen == nil {
		return nil, cmp.Or[error](err, exitStatus(0))
	}
	return source.Program(chosen, targets)
}

func (a *app) uiOptions() ui.Options {
	return ui.Options{All: a.All, NoColors: a.NoColors, ASCIIOnly: a.ASCIIOnly, RetainFor: a.RetainFor.Duration, HideColumns: a.HideColumns}
}

func newScreen() (tcell.Screen, error) {
	screen, err := tcell.NewScreen()
	if err != nil {
		return nil, fmt.Errorf("cannot use this terminal (%w); set TERM, or use `console report`", err)
	}
	return screen, nil
}

func (a *app) show(ctx context.Context, src *source.Source, output ui.Output) error {
	screen, err := newScreen()
	if err != nil {
		return err
	}
	options := a.uiOptions()
	options.Output = output
	s := session.New(src, a.Config.Config)
	var finish func()
	s.Raised, finish = a.traceSaver(ctx, src)
	defer finish()
	return ui.Run(ctx, screen, s, options)
}
