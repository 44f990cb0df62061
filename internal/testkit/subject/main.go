// Subject runs the loads and faults that tests and benchmarks watch.
//
//	subject [-trace FILE] [-for DURATION] [SCENARIO[=N]...]
//
// It answers commands on standard input, one to a line. The build tag
// "instrumented" adds goconsole's import. A line that a warning must point at
// ends in the comment "guilty".
package main

import (
	"flag"
	"log"
	"os"
	"runtime/trace"
	"strconv"
	"strings"
	"time"
)

// scenarios start goroutines and return. n is the number after "=", or 0.
var scenarios = map[string]func(n int){}

// finished is set by a scenario that has an end, and closed at it.
var finished chan struct{}

func main() {
	path := flag.String("trace", "", "write a trace to this file")
	span := flag.Duration("for", 0, "exit after this long")
	flag.Parse()
	log.SetFlags(0)
	if *path != "" {
		file, err := os.Create(*path)
		must(err)
		must(trace.Start(file))
		defer trace.Stop()
	}
	for _, arg := range flag.Args() {
		start(arg)
	}
	log.Print("running ", flag.Args())
	if *span > 0 {
		time.Sleep(*span)
		return
	}
	if blockForever {
		go func() { answerCommands(); os.Exit(0) }()
		select {}
	}
	if finished != nil {
		<-finished
		return
	}
	answerCommands()
}

func start(arg string) {
	name, number, _ := strings.Cut(arg, "=")
	n, _ := strconv.Atoi(number)
	if scenarios[name] == nil {
		log.Fatalf("no scenario %q", name)
	}
	scenarios[name](n)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
