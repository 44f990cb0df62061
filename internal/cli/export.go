package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/goconsole/goconsole/internal/budget"
	"github.com/goconsole/goconsole/internal/export"
	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/source"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"github.com/spf13/cobra"
)

func (a *app) exportCommand() *cobra.Command {
	var span time.Duration
	var rate float64
	cmd := &cobra.Command{
		Use:   "export [TARGET]",
		Short: "Send a target's spans, warnings and metrics to OpenTelemetry",
		Long: `Export sends OTLP as the standard OTEL_* variables say, until Ctrl-C or for a time.
It follows a target through restarts. The exit status is 2 if nothing could be delivered.`,
		Example: `  OTEL_EXPORTER_OTLP_ENDPOINT=http://localhost:4318 console export localhost:6060
  console export incident.rec`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.target.defaultBudget = budget.Unattended
			src, err := a.open(cmd.Context(), args)
			if err != nil {
				return err
			}
			run := exportRun{ctx: cmd.Context(), source: src, options: export.Options{Warnings: a.Config.Config, SpanRate: rate}}
			return run.all(span)
		},
	}
	cmd.Flags().Var((*spanValue)(&span), "for", "how long to export (default until Ctrl-C, or the whole of a file)")
	cmd.Flags().Float64Var(&rate, "span-rate", export.DefaultSpanRate, "the most spans of tasks, and of episodes, in a second")
	return cmd
}

// flushTime is how long a collector has to take the last of the data.
const flushTime = 10 * time.Second

// exportRun gives each process providers of its own, since they hold its resource.
type exportRun struct {
	ctx     context.Context
	source  *source.Source
	options export.Options

	target   *pb.Target
	otlp     *export.OTLP
	exporter *export.Exporter

	spans, logs, metrics, lost int64
	failure                    error
}

func (r *exportRun) all(span time.Duration) error {
	var setUpErr error
	apply := func(u *pb.Update) error {
		setUpErr = r.apply(u)
		return setUpErr
	}
	err := r.source.For(r.ctx, span, apply)
	for err != nil && setUpErr == nil && span == 0 && r.source.Live && r.target != nil && r.ctx.Err() == nil && !errors.Is(err, source.ErrGone) {
		time.Sleep(time.Second)
		err = r.source.For(r.ctx, 0, apply)
	}
	r.finishProcess()
	switch {
	case r.spans+r.logs+r.metrics == 0:
		if r.failure != nil {
			err = fmt.Errorf("nothing could be delivered; check OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_PROTOCOL (%w)", r.failure)
		}
		return cmp.Or(err, errors.New("there was nothing to export"))
	case errors.Is(err, context.Canceled), errors.Is(err, source.ErrGone):
		err = nil
	}
	tell(fmt.Sprintf("sent %s, %s and %s", format.Plural(r.spans, "span"), format.Plural(r.logs, "log record"), format.Plural(r.metrics, "metric report")))
	if r.lost > 0 {
		tell(fmt.Sprintf("%d more could not be delivered: %v", r.lost, r.failure))
	}
	return err
}

func (r *exportRun) apply(u *pb.Update) (err error) {
	if target := u.GetTarget(); target != nil && (r.target == nil || target.GetSession() != r.target.GetSession()) {
		r.finishProcess()
		r.target = target
		histograms := new(export.Histograms)
		if r.otlp, err = export.NewOTLP(r.ctx, target, false, histograms); err != nil {
			return err
		}
		if r.otlp.IsOff() {
			return errors.New("the OTEL_* variables turn every signal off")
		}
		if r.exporter, err = export.New(r.otlp.Providers, r.options); err != nil {
			return err
		}
		histograms.Store(r.exporter)
	}
	if r.exporter == nil {
		return errors.New("the stream does not start with a snapshot")
	}
	if _, err = r.exporter.Apply(u); err != nil || r.source.Live {
		return err
	}
	r.otlp.KeepUp(r.ctx)
	if d := r.otlp.Delivery; d.Sent() == 0 {
		return d.Err() // there is no use in reading on
	}
	return nil
}

func (r *exportRun) finishProcess() {
	if r.exporter == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), flushTime)
	defer cancel()
	r.exporter.Finish()
	err, d := r.otlp.Shutdown(ctx), r.otlp.Delivery
	r.spans, r.logs, r.metrics = r.spans+d.Spans.Sent.Load(), r.logs+d.Logs.Sent.Load(), r.metrics+d.Metrics.Sent.Load()
	r.lost += d.Spans.Lost.Load() + d.Logs.Lost.Load() + d.Metrics.Lost.Load()
	r.failure, r.exporter = cmp.Or(d.Err(), err, r.failure), nil
}
