// Demo-app is a small service, and named faults, to point the console at.
//
//	demo-app [SCENARIO...]
//	demo-app --list
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	_ "github.com/goconsole/goconsole/instrument/auto"
)

// atExit is what scenarios need done on the way out.
var atExit []func(context.Context) error

func main() {
	list := flag.Bool("list", false, "list the scenarios")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: demo-app [--list] [SCENARIO...]\nWith no scenario, it runs %v.\n", defaults)
	}
	flag.Parse()
	if *list {
		for _, s := range scenarios {
			fmt.Printf("%-23s%s\n", s.name, s.about)
		}
		return
	}
	names := flag.Args()
	if len(names) == 0 {
		names = defaults
	}
	chosen := make([]scenario, len(names))
	for i, name := range names {
		at := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
		if at < 0 {
			fmt.Fprintf(os.Stderr, "demo-app: there is no scenario %q; --list shows them\n", name)
			os.Exit(2)
		}
		chosen[i] = scenarios[at]
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, s := range chosen {
		s.start()
	}
	log.Printf("running %v; attach with: console %d", names, os.Getpid())
	<-ctx.Done()

	grace, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	for _, finish := range atExit {
		if err := finish(grace); err != nil {
			log.Print(err)
		}
	}
}
