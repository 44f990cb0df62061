package export

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploggrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"golang.org/x/sync/errgroup"
)

// OTLP is providers that we built, as the standard variables ask.
type OTLP struct {
	Providers
	tracers  *sdktrace.TracerProvider
	shutdown []func(context.Context) error
}

// route is how one signal is sent.
type route struct {
	off, grpc bool
	// local: no endpoint is set. The specification then asks for localhost
	// without TLS, where Go's exporters would use TLS.
	local bool
}

func routeOf(signal string) (route, error) {
	variable := func(name string) string {
		return strings.TrimSpace(cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_"+signal+"_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name)))
	}
	exporters, protocol, endpoint := strings.ToLower(os.Getenv("OTEL_"+signal+"_EXPORTER")), strings.ToLower(variable("PROTOCOL")), variable("ENDPOINT")
	r := route{grpc: protocol == "grpc", local: endpoint == "" && variable("CERTIFICATE") == ""}
	r.off = strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || exporters != "" && !strings.Contains(exporters, "otlp")
	switch {
	case r.off:
	case protocol != "" && protocol != "grpc" && protocol != "http/protobuf":
		return r, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; set it to grpc or http/protobuf", protocol)
	case endpoint != "" && !strings.Contains(endpoint, "://"):
		return r, errors.New("OTEL_EXPORTER_OTLP_ENDPOINT has no scheme; start it with http://, or https:// for TLS")
	}
	return r, nil
}

func insecureIf[T any](local bool, option T) []T {
	if local {
		return []T{option}
	}
	return nil
}

// NewOTLP builds providers for a process. It does not connect, so a collector that is down is no error.
func NewOTLP(ctx context.Context, target *pb.Target, isSelf bool, histograms sdkmetric.Producer) (*OTLP, error) {
	traces, tracesErr := routeOf("TRACES")
	metrics, metricsErr := routeOf("METRICS")
	logs, logsErr := routeOf("LOGS")
	res, err := resourceOf(ctx, target, isSelf)
	if err = cmp.Or(tracesErr, metricsErr, logsErr, err); err != nil {
		return nil, err
	}
	o := &OTLP{Providers: Providers{Delivery: new(Delivery)}}
	if err := errors.Join(o.addTraces(ctx, traces, res), o.addMetrics(ctx, metrics, res, histograms), o.addLogs(ctx, logs, res)); err != nil {
		return nil, errors.Join(err, o.Shutdown(ctx))
	}
	return o, nil
}

func resourceOf(ctx context.Context, target *pb.Target, isSelf bool) (*resource.Resource, error) {
	attributes := []attribute.KeyValue{semconv.ServiceName(target.GetProgram()), semconv.ProcessExecutableName(target.GetProgram())}
	if target.GetPid() != 0 {
		attributes = append(attributes, semconv.ProcessPID(int(target.GetPid())))
	}
	if target.GetGoVersion() != "" {
		attributes = append(attributes, semconv.ProcessRuntimeName("go"), semconv.ProcessRuntimeVersion(target.GetGoVersion()))
	}
	// Without this, the series of two copies of a service would overwrite each other.
	attributes = append(attributes, semconv.ServiceInstanceID(rand.Text()))
	options := []resource.Option{resource.WithAttributes(attributes...), resource.WithTelemetrySDK()}
	if isSelf {
		options = append(options, resource.WithHost())
	}
	return resource.New(ctx, append(options, resource.WithFromEnv())...)
}

func (o *OTLP) addTraces(ctx context.Context, r route, res *resource.Resource) (err error) {
	var exporter sdktrace.SpanExporter
	switch {
	case r.off:
		return nil
	case r.grpc:
		exporter, err = otlptracegrpc.New(ctx, insecureIf(r.local, otlptracegrpc.WithInsecure())...)
	default:
		exporter, err = otlptracehttp.New(ctx, insecureIf(r.local, otlptracehttp.WithInsecure())...)
	}
	if err == nil {
		batcher := sdktrace.NewBatchSpanProcessor(countedSpans{exporter, o.Delivery}, sdktrace.WithMaxQueueSize(queueSize))
		o.tracers = sdktrace.NewTracerProvider(sdktrace.WithResource(res), sdktrace.WithSpanProcessor(spanQueue{batcher, o.Delivery}))
		o.Tracers, o.shutdown = o.tracers, append(o.shutdown, o.tracers.Shutdown)
	}
	return err
}

func (o *OTLP) addMetrics(ctx context.Context, r route, res *resource.Resource, histograms sdkmetric.Producer) (err error) {
	var exporter sdkmetric.Exporter
	switch {
	case r.off:
		return nil
	case r.grpc:
		exporter, err = otlpmetricgrpc.New(ctx, insecureIf(r.local, otlpmetricgrpc.WithInsecure())...)
	default:
		exporter, err = otlpmetrichttp.New(ctx, insecureIf(r.local, otlpmetrichttp.WithInsecure())...)
	}
	if err == nil {
		reader := sdkmetric.NewPeriodicReader(countedMetrics{exporter, o.Delivery}, sdkmetric.WithProducer(histograms))
		meters := sdkmetric.NewMeterProvider(sdkmetric.WithResource(res), sdkmetric.WithReader(reader))
		o.Meters, o.shutdown = meters, append(o.shutdown, meters.Shutdown)
	}
	return err
}

func (o *OTLP) addLogs(ctx context.Context, r route, res *resource.Resource) (err error) {
	var exporter sdklog.Exporter
	switch {
	case r.off:
		return nil
	case r.grpc:
		exporter, err = otlploggrpc.New(ctx, insecureIf(r.local, otlploggrpc.WithInsecure())...)
	default:
		exporter, err = otlploghttp.New(ctx, insecureIf(r.local, otlploghttp.WithInsecure())...)
	}
	if err == nil {
		batcher := sdklog.NewBatchProcessor(countedLogs{exporter, o.Delivery}, sdklog.WithMaxQueueSize(queueSize))
		loggers := sdklog.NewLoggerProvider(sdklog.WithResource(res), sdklog.WithProcessor(logQueue{batcher, o.Delivery}))
		o.Loggers, o.shutdown = loggers, append(o.shutdown, loggers.Shutdown)
	}
	return err
}

// IsOff reports whether the variables turn every signal off.
func (o *OTLP) IsOff() bool { return len(o.shutdown) == 0 }

// KeepUp waits for the spans to be sent if many are waiting. It is for a file, which can be read at any pace.
func (o *OTLP) KeepUp(ctx context.Context) {
	if o.tracers != nil && o.Delivery.Spans.waiting.Load() > queueSize/8 {
		_ = o.tracers.ForceFlush(ctx) // Delivery has the outcome
	}
}

// Shutdown sends what is waiting. The signals go at once, so that one that hangs does not use up the others' time.
func (o *OTLP) Shutdown(ctx context.Context) error {
	var all errgroup.Group
	for _, shutdown := range o.shutdown {
		all.Go(func() error { return shutdown(ctx) })
	}
	return all.Wait()
}

// Histograms is a producer for whichever exporter is current, since providers must exist before one does.
type Histograms struct{ atomic.Pointer[Exporter] }

// Produce implements the SDK's metric.Producer.
func (h *Histograms) Produce(ctx context.Context) ([]metricdata.ScopeMetrics, error) {
	if e := h.Load(); e != nil {
		return e.Produce(ctx)
	}
	return nil, nil
}
