package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"time"
)

func init() {
	scenarios["pprof"] = func(port int) { servePprof(fmt.Sprint("127.0.0.1:", port)) }
	scenarios["pprof6"] = func(int) { servePprof("[::1]:0") }
}

// servePprof has a write timeout that is shorter than any trace that the console asks for.
func servePprof(address string) {
	listener, err := net.Listen("tcp", address)
	must(err)
	log.Print("pprof at ", listener.Addr())
	go func() { must((&http.Server{WriteTimeout: 150 * time.Millisecond}).Serve(listener)) }()
}
