//go:build exporting

package main

import (
	"context"
	"time"

	"github.com/goconsole/goconsole/instrument/otelexport"
)

var exporter *otelexport.Exporter

func init() {
	scenarios["export"] = func(int) {
		var err error
		exporter, err = otelexport.Start(context.Background())
		must(err)
	}
	scenarios["spans"] = every(5*time.Millisecond, func() {
		tracer := exporter.TracerProvider().Tracer("subject")
		for range 50 {
			_, span := tracer.Start(context.Background(), "request")
			span.End()
			operations.Add(1)
		}
	})
}
