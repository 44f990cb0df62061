package main

import (
	"math/rand/v2"
	"os"
	"sync"
	"time"
)

// In these faults most of the work goes well, and hides the part that does not.
func init() {
	scenarios["error-path-leak"] = every(20*time.Millisecond, func() {
		done := make(chan struct{})
		go awaitClose(done)
		if rand.N(4) > 0 {
			time.AfterFunc(time.Millisecond, func() { close(done) })
		}
	})
	scenarios["one-stuck-account"] = func(int) {
		var stuck, healthy account
		stuck.mu.Lock()
		for _, a := range []*account{&stuck, &healthy, &healthy} {
			go a.charge()
		}
	}
	scenarios["slow-reader"] = func(int) {
		var mu sync.RWMutex
		go backUp(&mu)
		go setBriefly(&mu)
		for range 30 {
			go getBriefly(&mu)
		}
	}
	scenarios["send-under-lock"] = func(int) {
		h := &hub{out: make(chan int)}
		h.mu.Lock()
		go h.broadcast()
		go h.acknowledge()
	}
	scenarios["lock-among-idle"] = func(int) {
		var mu sync.Mutex
		for i := range 50 {
			go serveOrIdle(&mu, i < 4)
		}
	}
	scenarios["paced"] = func(int) {
		items := make(chan int)
		go poolReader(items)
		go pace(items)
	}
}

func retryAtEnd() {
	file, err := os.Open(os.DevNull)
	must(err)
	for buffer := make([]byte, 64); ; {
		_, _ = file.Read(buffer) // guilty
	}
}

func awaitClose(done <-chan struct{}) {
	<-done // guilty
}

type account struct{ mu sync.Mutex }

func (a *account) charge() {
	for range time.Tick(100 * time.Millisecond) {
		a.mu.Lock() // guilty
		time.Sleep(2 * time.Millisecond)
		a.mu.Unlock()
	}
}

func backUp(mu *sync.RWMutex) {
	for ; ; time.Sleep(100 * time.Millisecond) {
		mu.RLock()
		time.Sleep(time.Second)
		mu.RUnlock() // guilty
	}
}

func setBriefly(mu *sync.RWMutex) {
	for ; ; time.Sleep(50 * time.Millisecond) {
		mu.Lock()
		operations.Add(1)
		mu.Unlock()
	}
}

func getBriefly(mu *sync.RWMutex) {
	for ; ; time.Sleep(20 * time.Millisecond) {
		mu.RLock()
		operations.Add(1)
		mu.RUnlock()
	}
}

type hub struct {
	mu  sync.Mutex
	out chan int
}

func (h *hub) broadcast() {
	defer h.mu.Unlock()
	h.out <- 1
}

func (h *hub) acknowledge() {
	h.mu.Lock() // guilty
	h.mu.Unlock()
	<-h.out
}

func serveOrIdle(mu *sync.Mutex, busy bool) {
	for busy {
		mu.Lock()
		time.Sleep(30 * time.Millisecond)
		mu.Unlock() // guilty
		time.Sleep(10 * time.Millisecond)
	}
	time.Sleep(time.Hour)
}

func poolReader(items <-chan int) {
	for range items {
		operations.Add(1)
	}
}

func pace(items chan<- int) {
	for range time.Tick(time.Millisecond) {
		items <- 1
	}
}
