package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/trace"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

var (
	// operations counts a load's progress.
	operations atomic.Int64
	// mended ends the faults that can be ended.
	mended   atomic.Bool
	recorder = trace.NewFlightRecorder(trace.FlightRecorderConfig{})
)

var commands = map[string]func() any{
	"tracing":    func() any { return trace.IsEnabled() },
	"goroutines": func() any { return runtime.NumGoroutine() },
	"operations": func() any { return operations.Load() },
	"cpu":        func() any { return int64(cpuTime()) },
	"mend":       func() any { return !mended.Swap(true) },
	"heap": func() any {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools survive one cycle
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	},
	"descriptors": func() any {
		open, err := os.ReadDir("/dev/fd")
		must(err)
		return len(open)
	},
	"start-timers": func() any { return startTimers() },
	"stop-timers": func() any {
		for len(timers) > 0 {
			(<-timers).Stop()
		}
		return nil
	},
	"start-trace":    func() any { return trace.Start(io.Discard) },
	"stop-trace":     func() any { trace.Stop(); return nil },
	"start-recorder": func() any { return recorder.Start() },
	"stop-recorder":  func() any { recorder.Stop(); return nil },
}

// answerCommands returns at the end of input, so that no subject outlives its test.
func answerCommands() {
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		line := input.Text()
		if scenario, ok := strings.CutPrefix(line, "start "); ok {
			start(scenario)
			fmt.Printf("%s: %d\n", line, time.Now().UnixNano())
		} else {
			fmt.Printf("%s: %v\n", line, commands[line]())
		}
	}
}

var timers = make(chan *time.Timer, 32)

// startTimers leaves some pending on every processor, as in any server.
func startTimers() int {
	var spread sync.WaitGroup
	for range cap(timers) {
		spread.Go(func() {
			compute(2 * time.Millisecond)
			timers <- time.AfterFunc(time.Hour, func() {})
		})
	}
	spread.Wait()
	return len(timers)
}
