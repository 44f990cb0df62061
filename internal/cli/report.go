package cli

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/report"
	"github.com/goconsole/goconsole/internal/setting"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/warn"
	"github.com/spf13/cobra"
)

type reportFlags struct {
	json   bool
	failOn kindsValue
	span   time.Duration
}

func (f *reportFlags) register(cmd *cobra.Command, spanHelp string) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print the report as JSON")
	cmd.Flags().Var(&f.failOn, "fail-on", "exit with status 1 if one of these warnings is raised, or any")
	cmd.Flags().Var((*spanValue)(&f.span), "for", spanHelp)
}

func defaultSpan(src *source.Source) time.Duration {
	if src.Live {
		return 5 * time.Second
	}
	return 0
}

func (a *app) reportCommand() *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "report [TARGET]",
		Short: "Watch a target, and print its warnings and figures",
		Example: `  console report 4242
  console report trace.out --json
  console report localhost:6669 --for 30s --fail-on never-yielded,self-wakes`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			src, err := a.open(cmd.Context(), args)
			if err != nil {
				return err
			}
			if flags.span == 0 {
				flags.span = defaultSpan(src)
			}
			return a.report(cmd.Context(), src, flags)
		},
	}
	flags.register(cmd, "how long to watch (default 5s, or the whole of a file)")
	return cmd
}

func (a *app) report(ctx context.Context, src *source.Source, flags reportFlags) error {
	raised, finish := a.traceSaver(ctx, src)
	r, err := report.Collect(ctx, src, report.Options{For: flags.span, All: a.All, Warnings: a.Config.Config, Raised: func(w warn.Warning) {
		raised(w)
		finish() // now, since the trace is gone once we leave
	}})
	if err != nil {
		return err
	}
	return flags.print(r)
}

func (f *reportFlags) print(r *report.Report) error {
	write := r.WriteText
	if f.json {
		write = r.WriteJSON
	}
	if err := write(os.Stdout); err != nil {
		return err
	}
	if r.Notice != "" {
		tell(r.Notice)
	}
	if r.Has(f.failOn) {
		return statusWarned
	}
	return nil
}

// spanValue is a flag that takes a positive duration.
type spanValue time.Duration

func (*spanValue) Type() string { return "duration" }

func (v *spanValue) String() string {
	if *v == 0 {
		return ""
	}
	return time.Duration(*v).String()
}

func (v *spanValue) Set(text string) error {
	var span setting.Span
	err := span.UnmarshalText([]byte(text))
	*v = spanValue(span.Duration)
	return err
}

// kindsValue is a flag that takes kinds of warning, with commas between them.
type kindsValue []warn.Kind

func (*kindsValue) Type() string   { return "kinds" }
func (*kindsValue) String() string { return "" }

func (v *kindsValue) Set(text string) error {
	kinds, err := warn.ParseKinds(strings.Split(text, ","))
	*v = append(*v, kinds...)
	return err
}
