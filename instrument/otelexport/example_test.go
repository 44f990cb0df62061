package otelexport_test

import (
	"context"
	"fmt"
	"log"

	"github.com/goconsole/goconsole/instrument/otelexport"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

func ExampleStart() {
	ctx := context.Background()
	tracers := sdktrace.NewTracerProvider()
	meters := sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader(sdkmetric.WithProducer(otelexport.Histograms()))))

	// With no options, it builds OTLP providers from the OTEL_* variables.
	exporter, err := otelexport.Start(ctx, otelexport.WithTracerProvider(tracers), otelexport.WithMeterProvider(meters))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(exporter.Shutdown(ctx), tracers.Shutdown(ctx), meters.Shutdown(ctx))
	// Output: <nil> <nil> <nil>
}
