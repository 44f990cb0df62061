package main

import (
	"cmp"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"time"
)

// These look like faults, and are not.
func init() {
	scenarios["healthy"] = func(int) {
		startIdlePools()
		listen(http.NotFoundHandler())
		go awaitSignal()
		go awaitChild()
		go supervise()
		go fillPool()
		every(3*time.Second, startBurst)(0)
		every(5*time.Millisecond, func() { go time.Sleep(100 * time.Millisecond) })(0)
		for range 500 {
			go tickSlowly()
		}
	}
	scenarios["forever"] = func(int) {
		blockForever = true
	}
	scenarios["active"] = func(n int) { go keepActive(cmp.Or(n, 200)) }
	scenarios["meddle"] = func(int) { go meddle() }
	scenarios["connections"] = func(n int) { openConnections(cmp.Or(n, 1000)) }
}

// blockForever makes main end in select {}.
var blockForever bool

func startIdlePools() {
	jobs, idle := make(chan func()), sync.NewCond(new(sync.Mutex))
	keepAlive = append(keepAlive, jobs, idle)
	for range 100 {
		go poolWorker(jobs)
		go onCond(idle)
	}
}

func awaitSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	<-signals
	os.Exit(0)
}

// awaitChild starts a subject that ends when this one's end closes its input.
func awaitChild() {
	child := exec.Command(os.Args[0])
	input, err := child.StdinPipe()
	must(err)
	defer func() { must(input.Close()) }()
	child.Env = append(os.Environ(), "GOCONSOLE_DIR="+os.DevNull)
	must(child.Run())
}

func supervise() {
	var workers sync.WaitGroup
	workers.Go(tickSlowly)
	workers.Wait()
}

func tickSlowly() {
	for range time.Tick(250 * time.Millisecond) {
		operations.Add(1)
	}
}

func fillPool() {
	for range 200 {
		go nap()
		time.Sleep(30 * time.Millisecond)
	}
}

func startBurst() {
	for i := range 300 {
		go func() { time.Sleep(time.Duration(i) * 5 * time.Millisecond) }()
	}
}

// openConnections leaves n idle in an HTTP server. They are in memory, since a
// process is seldom allowed 100,000 descriptors.
func openConnections(n int) {
	listener := pipeListener(make(chan net.Conn))
	go func() { must(http.Serve(listener, http.NotFoundHandler())) }()
	for range n {
		near, far := net.Pipe()
		keepAlive = append(keepAlive, near)
		listener <- far
	}
}

type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) { return <-l, nil }
func (pipeListener) Close() error                { return nil }
func (pipeListener) Addr() net.Addr              { return &net.UnixAddr{Name: "pipe"} }

// keepActive sends a request on each of n of the open connections, five times a second.
func keepActive(n int) {
	answer := make([]byte, 4096)
	for range time.Tick(200 * time.Millisecond) {
		for _, kept := range keepAlive[len(keepAlive)-n:] {
			conn, _ := kept.(net.Conn)
			_, err := io.WriteString(conn, "GET / HTTP/1.1\r\nHost: subject\r\n\r\n")
			must(err)
			_, err = conn.Read(answer)
			must(err)
		}
	}
}

// meddle starts and stops both of the tracer's slots at random, whoever holds them.
func meddle() {
	moves := []string{"start-trace", "stop-trace", "start-recorder", "stop-recorder"}
	for random := rand.New(rand.NewPCG(1, 1)); !mended.Load(); operations.Add(1) {
		commands[moves[random.IntN(len(moves))]]()
		time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond)
	}
	commands["stop-recorder"]()
	commands["stop-trace"]()
}
