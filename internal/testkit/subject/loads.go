package main

import (
	"cmp"
	"io"
	"iter"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

func init() {
	scenarios["http"] = func(n int) { loadHTTP(cmp.Or(n, 32), 0) }
	scenarios["http-gentle"] = func(n int) { loadHTTP(cmp.Or(n, 4), 20*time.Millisecond) }
	scenarios["pingpong"] = func(n int) {
		for range cmp.Or(n, 1) {
			there, back := make(chan int), make(chan int)
			go ping(there, back)
			go pong(there, back)
		}
	}
	scenarios["relay"] = func(int) {
		there, back := make(chan int), make(chan int)
		go pingSlowly(there, back)
		go pong(there, back)
	}
	scenarios["churn"] = func(int) { go churn() }
	scenarios["locks"] = func(n int) {
		var mu sync.Mutex
		for range cmp.Or(n, 16) {
			go takeTurns(&mu)
		}
	}
	scenarios["gc"] = func(int) {
		for range 3 {
			go allocate()
		}
	}
	scenarios["collecting"] = every(200*time.Millisecond, runtime.GC)
	scenarios["pull"] = func(int) { go pull() }
	scenarios["procs"] = func(int) { go resize() }
	scenarios["parked"] = func(n int) {
		never := make(chan struct{})
		for range n {
			go park(never)
		}
	}
	scenarios["stacks"] = func(n int) {
		for path := range n {
			go descend(path, 16)
		}
	}
	scenarios["ticking"] = func(n int) {
		for range cmp.Or(n, 1) {
			go tick()
		}
	}
}

var sink atomic.Pointer[[]*[64]byte]

func compute(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
	}
}

func listen(handler http.Handler) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	go func() { must(http.Serve(listener, handler)) }()
	return listener.Addr().String()
}

func loadHTTP(clients int, pause time.Duration) {
	url := "http://" + listen(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") }))
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	for range clients {
		go request(client, url, pause)
	}
}

func request(client *http.Client, url string, pause time.Duration) {
	for ; ; time.Sleep(pause) {
		response, err := client.Get(url)
		must(err)
		_, err = io.Copy(io.Discard, response.Body)
		must(cmp.Or(err, response.Body.Close()))
		operations.Add(1)
	}
}

func ping(there chan<- int, back <-chan int) {
	for {
		for i := range 100 {
			there <- i
			<-back
		}
		operations.Add(100)
	}
}

func pingSlowly(there chan<- int, back <-chan int) {
	for range time.Tick(10 * time.Millisecond) {
		there <- 1
		<-back
	}
}

func pong(there <-chan int, back chan<- int) {
	for n := range there {
		back <- n
	}
}

func churn() {
	for {
		var done sync.WaitGroup
		done.Add(100)
		for range 100 {
			go finishAtOnce(&done)
		}
		done.Wait()
		operations.Add(100)
	}
}

func finishAtOnce(done *sync.WaitGroup) { done.Done() }

// takeTurns yields with the lock held, so that every turn is fought over.
func takeTurns(mu *sync.Mutex) {
	for {
		mu.Lock()
		runtime.Gosched()
		mu.Unlock()
		operations.Add(1)
	}
}

func allocate() {
	for i := 0; ; i++ {
		garbage := make([]*[64]byte, 4096)
		for i := range garbage {
			garbage[i] = new([64]byte)
		}
		sink.Store(&garbage)
		if i%50 == 0 {
			time.Sleep(time.Millisecond)
		}
	}
}

func pull() {
	for {
		next, stop := iter.Pull(countSlowly)
		for range 20 {
			next()
			compute(20 * time.Microsecond)
		}
		stop()
	}
}

func countSlowly(yield func(int) bool) {
	for i := 0; yield(i); i++ {
		if compute(30 * time.Microsecond); i%8 == 0 {
			time.Sleep(100 * time.Microsecond)
		}
	}
}

func resize() {
	for i := 0; ; i++ {
		runtime.GOMAXPROCS(1 + i%5)
		time.Sleep(7 * time.Millisecond)
	}
}

func park(never <-chan struct{}) { <-never }

func tick() {
	for range time.Tick(20 * time.Millisecond) {
		compute(20 * time.Microsecond)
	}
}

// descend waits at a stack that is different for each path.
func descend(path, depth int) {
	switch {
	case depth == 0:
		nap()
	case path%2 == 0:
		descend(path/2, depth-1)
	default:
		descend((path-1)/2, depth-1)
	}
}
