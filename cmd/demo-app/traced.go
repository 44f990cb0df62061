package main

import (
	"context"
	"log"
	"net/http"
	"sync"
	"time"

	"github.com/goconsole/goconsole/instrument"
	"github.com/goconsole/goconsole/instrument/otelexport"
	"go.opentelemetry.io/otel/trace"
)

const invoices instrument.Executor = "invoices"

// startTraced runs the shop with a span for each request, and exports as the
// OTEL_* variables say. A stock-take now and then holds up its customers.
func startTraced() {
	exporter, err := otelexport.Start(context.Background(), otelexport.WithCPUBudget(0.1))
	if err != nil {
		log.Fatal(err)
	}
	atExit = append(atExit, exporter.Shutdown)
	s, tracer := newShop(), exporter.TracerProvider().Tracer("shop")
	go s.shipOrders()
	go s.takeStock()
	printer := make(chan func(), 64)
	go printInvoices(printer)

	routes := s.routes()
	serveCustomers(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, pattern := routes.Handler(r)
		ctx, span := tracer.Start(r.Context(), pattern, trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		routes.ServeHTTP(w, r)
		if r.Method == http.MethodPost {
			var printed sync.WaitGroup
			printed.Add(1)
			printer <- invoices.Job(ctx, "print-invoice", func() {
				defer printed.Done()
				s.mu.RLock()
				defer s.mu.RUnlock()
				compute(12 * time.Millisecond)
			})
			printed.Wait()
		}
	}))
}

func printInvoices(jobs <-chan func()) {
	for job := range jobs {
		job()
	}
}

func (s *shop) takeStock() {
	for range time.Tick(time.Second) {
		s.mu.Lock()
		time.Sleep(80 * time.Millisecond)
		s.mu.Unlock()
	}
}
