package pools_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/goconsole/goconsole/instrument"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

const executor instrument.Executor = "bench"

// queue makes a job escape, as handing it to a pool does.
var queue func()

func nothing()      {}
func pending() bool { return false }

// BenchmarkAPI times each call beside its baseline, with no console and with one.
func BenchmarkAPI(b *testing.B) {
	b.Run("detached", func(b *testing.B) { benchmarkCalls(b, "no-op-span", noop.NewTracerProvider()) })
	b.Run("attached", func(b *testing.B) {
		watchSelf(b)
		provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(tracetest.NewNoopExporter()))
		defer func() { _ = provider.Shutdown(context.Background()) }()
		benchmarkCalls(b, "recorded-span", provider)
	})
}

func benchmarkCalls(b *testing.B, span string, provider trace.TracerProvider) {
	ctx, tracer, task := context.Background(), provider.Tracer("bench"), executor.Spawn("task")
	defer task.Finish()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /users/{id}", func(http.ResponseWriter, *http.Request) {})
	handler, request := executor.Middleware(mux), httptest.NewRequest(http.MethodGet, "/users/1", nil)
	var mu sync.Mutex
	ch := make(chan int, 1)
	for _, call := range []struct {
		name string
		do   func()
	}{
		{span, func() { _, s := tracer.Start(ctx, "job"); s.End() }},
		{"job", func() { queue = executor.Job(ctx, "job", nothing); queue() }},
		{"job-with-fields", func() { queue = executor.Job(ctx, "job", nothing, slog.Int("n", 1)); queue() }},
		{"mutex", func() { mu.Lock(); mu.Unlock() }}, //nolint:staticcheck // the empty section is the baseline
		{"poll", func() { task.Poll(pending) }},
		{"wake", func() { task.Wake() }},
		{"wake-and-poll", func() { task.Wake(); task.Poll(pending) }},
		{"spawn-and-finish", func() { executor.Spawn("short").Finish() }},
		{"name", func() { instrument.Name("named")() }},
		{"watch-channel", func() { instrument.WatchChannel("channel", ch) }},
		{"bare-mux", func() { mux.ServeHTTP(nil, request) }},
		{"middleware", func() { handler.ServeHTTP(nil, request) }},
	} {
		b.Run(call.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				call.do()
			}
		})
	}
}
