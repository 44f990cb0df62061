//go:build instrumented

package main

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/goconsole/goconsole/instrument"
	"github.com/goconsole/goconsole/instrument/auto"
)

func init() {
	commands["start-error"] = func() any { return auto.Err() }
	commands["close"] = func() any { return auto.Close() }
	scenarios["jobs"] = loadJobs
	scenarios["names"] = useEndlessNames
	scenarios["grpc"] = loadGRPC
}

// useEndlessNames gives each of n tasks a name of its own.
func useEndlessNames(n int) {
	huge := slog.String("payload", strings.Repeat("x", 1<<20))
	instrument.Go("huge", func() { select {} }, huge, huge)
	for i := range n {
		name := "order-" + strconv.Itoa(i)
		instrument.Executor(name).Job(context.Background(), name, func() {})()
		if i%10 == 0 {
			instrument.Executor("actors").Spawn(name, slog.Int("n", i)).Finish()
		}
	}
}

// loadGRPC saturates a gRPC server of the application's own.
func loadGRPC(clients int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	server := grpc.NewServer()
	healthpb.RegisterHealthServer(server, health.NewServer())
	go func() { must(server.Serve(listener)) }()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(err)
	for range cmp.Or(clients, 16) {
		go func() {
			for client := healthpb.NewHealthClient(conn); ; operations.Add(1) {
				_, err := client.Check(context.Background(), &healthpb.HealthCheckRequest{})
				must(err)
			}
		}()
	}
}

// loadJobs keeps named goroutines, jobs and polled tasks coming and going.
func loadJobs(int) {
	const executor instrument.Executor = "jobs"
	every(2*time.Millisecond, func() {
		n := operations.Add(1)
		instrument.Go("worker", executor.Job(context.Background(), "job-"+strconv.FormatInt(n%50, 10), func() {
			task := executor.Spawn("step", slog.Int64("n", n))
			task.Poll(func() bool { return true })
			time.Sleep(time.Duration(n%700) * time.Millisecond)
		}, slog.Int64("n", n)))
	})(0)
}
