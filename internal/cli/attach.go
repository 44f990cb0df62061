package cli

import (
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
	var src *source.Source
	var err error
	if len(args) == 0 {
		src, err = a.chooseLocal(ctx)
	} else {
		src, err = a.open(ctx, args[0])
	}
	switch {
	case src == nil:
		return err
	case !hasTerminal():
		return a.report(ctx, src, reportFlags{span: defaultSpan(src)})
	default:
		return a.show(ctx, src, nil)
	}
}

func hasTerminal() bool { return term.IsTerminal(int(os.Stdout.Fd())) }

// chooseLocal returns nil and no error if the user chose none.
func (a *app) chooseLocal(ctx context.Context) (*source.Source, error) {
	targets, err := source.List(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(targets) == 0:
		return nil, errNoProcess
	case len(targets) == 1:
		return source.Process(int(targets[0].GetPid()))
	case !hasTerminal():
		return nil, fmt.Errorf("%d instrumented processes are running; give the pid of one from `console list`", len(targets))
	}
	screen, err := newScreen()
	if err != nil {
		return nil, err
	}
	chosen, err := ui.Pick(screen, targets, a.uiOptions())
	if chosen == nil {
		return nil, err
	}
	return source.Process(int(chosen.GetPid()))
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
