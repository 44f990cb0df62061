package main

import (
	"net"
	"runtime"
	"sync"
	"time"
)

func init() { scenarios["waits"] = func(int) { startEveryWait() } }

// startEveryWait leaves one goroutine in each kind of wait, in a function named for it.
func startEveryWait() {
	var mu sync.Mutex
	var rw, readHeld sync.RWMutex
	var wg sync.WaitGroup
	mu.Lock()
	rw.Lock()
	readHeld.RLock()
	wg.Add(1)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	full, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	conn, err := net.Dial("tcp", full.Addr().String())
	must(err)
	keepAlive = append(keepAlive, full)

	go onMutex(&mu)
	go onReadLock(&rw)
	go onWriteLock(&readHeld)
	go onWaitGroup(&wg)
	go onCond(sync.NewCond(new(sync.Mutex)))
	go onSend(make(chan int))
	go onReceive(make(chan int))
	go onNilSend(nil)
	go onNilReceive(nil)
	go onSelect(make(chan int), make(chan int))
	go onEmptySelect()
	go onSleep()
	go onAccept(listener)
	go onRead(conn)
	go onWrite(conn)
	runtime.Gosched()
}

// keepAlive holds what the collector must not close, or find unreachable.
var keepAlive []any

func onMutex(mu *sync.Mutex)         { mu.Lock() }
func onReadLock(mu *sync.RWMutex)    { mu.RLock() }
func onWriteLock(mu *sync.RWMutex)   { mu.Lock() }
func onWaitGroup(wg *sync.WaitGroup) { wg.Wait() }
func onCond(c *sync.Cond)            { c.L.Lock(); c.Wait() }
func onSend(c chan int)              { c <- 1 }
func onReceive(c chan int)           { <-c }
func onNilSend(c chan int)           { c <- 1 } // guilty
func onNilReceive(c chan int)        { <-c }    // guilty
func onEmptySelect()                 { select {} }
func onSleep()                       { time.Sleep(time.Hour) }
func onAccept(l net.Listener)        { _, _ = l.Accept() }
func onRead(c net.Conn)              { _, _ = c.Read(make([]byte, 1)) }
func onWrite(c net.Conn)             { _, _ = c.Write(make([]byte, 32<<20)) }

func onSelect(a, b chan int) {
	select {
	case <-a:
	case <-b:
	}
}
