package main

import (
	"context"
	"log/slog"

	"github.com/goconsole/goconsole/instrument"
	"golang.org/x/sync/errgroup"
)

const (
	api      instrument.Executor = "api"
	shipping instrument.Executor = "shipping"
)

func startHealthy() {
	s := newShop()
	instrument.WatchChannel("orders", s.orders)
	instrument.Go("dispatcher", s.dispatchOrders, slog.String("warehouse", "north"))
	serveCustomers(api.Middleware(s.routes()))
}

func (s *shop) dispatchOrders() {
	var pool errgroup.Group
	pool.SetLimit(4)
	for product := range s.orders {
		pool.Go(shipping.JobErr(context.Background(), "ship-order", func() error {
			s.ship(product)
			return nil
		}, slog.String("product", product)))
	}
}
