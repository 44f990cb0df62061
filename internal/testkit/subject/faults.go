package main

import (
	"context"
	"net/http"
	"runtime"
	"sync"
	"time"
)

// These are the shapes that the faults take in public Go projects.
func init() {
	scenarios["empty-default"] = func(int) { go selectWithDefault(make(chan int)) }
	scenarios["bare-loop"] = func(int) { go crunch() }
	scenarios["closed-channel"] = func(int) {
		events := make(chan int)
		close(events)
		go receiveFromClosed(events, make(chan int))
	}
	scenarios["gosched-queue"] = func(int) {
		queue := new(yieldingQueue)
		for range 3 {
			go queue.take()
		}
	}
	scenarios["tiny-sleep"] = func(int) { go pollWithTinySleep() }
	scenarios["read-at-end"] = func(int) { go retryAtEnd() }
	scenarios["nil-channel"] = func(int) { go onNilReceive(nil) }
	scenarios["unreachable"] = func(int) { go sendResult(make(chan int)) }
	scenarios["abandoned-senders"] = every(100*time.Millisecond, fetchWithTimeout)
	scenarios["uncancelled"] = every(100*time.Millisecond, subscribe)
	scenarios["ticking-leak"] = every(200*time.Millisecond, func() { go sendKeepalives() })
	scenarios["slow-leak"] = every(500*time.Millisecond, func() { startGoroutine(watchSlowly) })
	scenarios["unclosed-bodies"] = func(int) {
		url := "http://" + listen(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 1<<10)) }))
		every(200*time.Millisecond, func() { forgetToClose(url) })(0)
	}
	scenarios["slow-dependency"] = func(int) {
		database := make(chan int)
		every(100*time.Millisecond, func() { <-database })(0)
		every(50*time.Millisecond, func() { go handleRequest(database) })(0)
	}
	scenarios["write-lock"] = func(int) {
		var mu sync.RWMutex
		go refreshCache(&mu)
		for range 300 {
			go readCache(&mu)
		}
	}
	scenarios["slow-holder"] = func(int) {
		var mu sync.Mutex
		go flushUnderLock(&mu)
		for range 20 {
			go countUnderLock(&mu)
		}
	}
	scenarios["opposite-orders"] = func(int) {
		var a, b sync.Mutex
		var both sync.WaitGroup
		both.Add(2)
		go debit(&a, &b, &both)
		go credit(&a, &b, &both)
	}
	scenarios["starved-heartbeat"] = func(int) {
		go heartbeat()
		for operations.Load() == 0 {
			time.Sleep(time.Millisecond)
		}
		for range 20 * runtime.GOMAXPROCS(0) {
			go crunch()
		}
	}
	scenarios["assists"] = func(int) {
		for range 4 {
			go buildGraphs()
		}
	}
}

func every(interval time.Duration, do func()) func(int) {
	return func(int) {
		go func() {
			for range time.Tick(interval) {
				do()
			}
		}()
	}
}

func selectWithDefault(events <-chan int) {
	for {
		select { // guilty
		case <-events: // guilty
		default:
		}
	}
}

func receiveFromClosed(events, quit <-chan int) {
	for {
		select { // guilty
		case <-events: // guilty
		case <-quit:
			return
		}
	}
}

type yieldingQueue struct {
	mu    sync.Mutex
	items []int
}

func (q *yieldingQueue) take() {
	for {
		q.mu.Lock()
		empty := len(q.items) == 0
		q.mu.Unlock()
		if empty {
			runtime.Gosched() // guilty
		}
	}
}

func pollWithTinySleep() {
	for !mended.Load() {
		time.Sleep(50 * time.Microsecond) // guilty
	}
}

func fetchWithTimeout() {
	result := make(chan int)
	go sendResult(result)
	select {
	case <-result:
	case <-time.After(time.Millisecond):
	}
}

func sendResult(result chan<- int) {
	time.Sleep(50 * time.Millisecond)
	result <- 1 // guilty
}

var cancels []context.CancelFunc

func subscribe() {
	ctx, cancel := context.WithCancel(context.Background())
	cancels = append(cancels, cancel)
	go watchUntilCancelled(ctx)
}

func watchUntilCancelled(ctx context.Context) {
	<-ctx.Done() // guilty
}

func sendKeepalives() {
	for range time.Tick(100 * time.Millisecond) { // guilty
		operations.Add(1)
	}
}

func watchSlowly() {
	time.Sleep(time.Hour) // guilty
}

var responses []*http.Response

func forgetToClose(url string) {
	response, err := http.Get(url) //nolint:bodyclose // guilty
	must(err)
	responses = append(responses, response) //nolint:bodyclose // the fault is that it stays open
}

func handleRequest(database chan<- int) {
	database <- 1 // guilty
}

func refreshCache(mu *sync.RWMutex) {
	for {
		mu.Lock()
		time.Sleep(400 * time.Millisecond)
		mu.Unlock() // guilty
		time.Sleep(100 * time.Millisecond)
	}
}

func readCache(mu *sync.RWMutex) {
	for {
		mu.RLock()
		operations.Add(1)
		mu.RUnlock()
		time.Sleep(50 * time.Millisecond)
	}
}

func flushUnderLock(mu *sync.Mutex) {
	for {
		mu.Lock()
		time.Sleep(100 * time.Millisecond)
		mu.Unlock() // guilty
		time.Sleep(20 * time.Millisecond)
	}
}

func countUnderLock(mu *sync.Mutex) {
	for {
		mu.Lock()
		operations.Add(1)
		mu.Unlock()
		time.Sleep(10 * time.Millisecond)
	}
}

func debit(a, b *sync.Mutex, both *sync.WaitGroup) {
	a.Lock()
	both.Done()
	both.Wait()
	b.Lock() // guilty
}

func credit(a, b *sync.Mutex, both *sync.WaitGroup) {
	b.Lock()
	both.Done()
	both.Wait()
	a.Lock() // guilty
}

// heartbeat is woken by the network, so it queues behind the batch, as one that a timer wakes does not.
func heartbeat() {
	request(http.DefaultClient, "http://"+listen(http.NotFoundHandler()), 50*time.Millisecond)
}

// crunch needs no frame, so the tracer has no stack for it at all. The first
// instruction of its loop has the function's own line.
func crunch() { // guilty
	for !mended.Load() { // guilty
	}
}

type node struct{ left, right *node }

func buildGraphs() {
	for kept := grow(17); ; runtime.KeepAlive(kept) {
		sink.Store(new(make([]*[64]byte, 1<<16))) // guilty
		runtime.Gosched()
	}
}

func grow(depth int) *node {
	if depth == 0 {
		return nil
	}
	return &node{grow(depth - 1), grow(depth - 1)}
}
