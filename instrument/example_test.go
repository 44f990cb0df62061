package instrument_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/goconsole/goconsole/instrument"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
)

func ExampleStart() {
	server, err := instrument.Start(instrument.WithAddress("127.0.0.1:0"))
	if err != nil {
		log.Print(err) // the program can go on without it
	}
	for _, addr := range server.Addrs() {
		fmt.Println(addr.Network())
	}
	fmt.Println(server.Close())
	// Output:
	// unix
	// tcp
	// <nil>
}

func ExampleRegister() {
	server := grpc.NewServer()
	if err := instrument.Register(server); err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.GetServiceInfo()["goconsole.v1.ConsoleService"].Metadata)
	// Output: goconsole/v1/console.proto
}

func ExampleGo() {
	done := make(chan struct{})
	instrument.Go("compactor", func() {
		defer close(done)
		fmt.Println("compacting")
	}, slog.Int("shard", 3), instrument.Blocking())
	<-done
	// Output: compacting
}

func ExampleName() {
	defer instrument.Name("migration", slog.String("table", "orders"))()
	fmt.Println("migrating")
	// Output: migrating
}

func ExampleExecutor_Job() {
	const images instrument.Executor = "images"
	var pool sync.WaitGroup
	pool.Go(images.Job(context.Background(), "resize", func() { fmt.Println("resized") }))
	pool.Wait()
	// Output: resized
}

func ExampleExecutor_JobErr() {
	const fetches instrument.Executor = "fetches"
	pool, ctx := errgroup.WithContext(context.Background())
	pool.SetLimit(4)
	pool.Go(fetches.JobErr(ctx, "fetch", func() error { return io.ErrUnexpectedEOF }, slog.String("host", "example.com")))
	fmt.Println(pool.Wait())
	// Output: unexpected EOF
}

func ExampleExecutor_Spawn() {
	const loop instrument.Executor = "event-loop"
	task, steps := loop.Spawn("countdown"), 3
	step := func() (done bool) {
		fmt.Println(steps)
		steps--
		return steps == 0
	}
	for !task.Poll(step) {
		task.Wake()
	}
	// Output:
	// 3
	// 2
	// 1
}

func ExampleExecutor_Middleware() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /users/{id}", func(_ http.ResponseWriter, r *http.Request) { fmt.Println(r.Pattern) })
	handler := instrument.Executor("api").Middleware(mux)

	handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/users/42", nil))
	// Output: GET /users/{id}
}

func ExampleExecutor_UnaryInterceptor() {
	const rpc instrument.Executor = "rpc"
	server := grpc.NewServer(
		grpc.ChainUnaryInterceptor(rpc.UnaryInterceptor()),
		grpc.ChainStreamInterceptor(rpc.StreamInterceptor()),
	)
	defer server.Stop()
	// Output:
}

func ExampleWatchChannel() {
	orders := make(chan string, 64)
	instrument.WatchChannel("orders", orders)
	orders <- "tea"
	fmt.Println(len(orders), "of", cap(orders))
	// Output: 1 of 64
}
