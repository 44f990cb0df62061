//go:build unix

package main

import (
	"syscall"
	"time"
)

func init() {
	scenarios["stuck-call"] = func(int) {
		var pipe [2]int
		must(syscall.Pipe(pipe[:]))
		go readBytes(pipe[0])
	}
	scenarios["syscalls"] = func(int) {
		var pipe [2]int
		must(syscall.Pipe(pipe[:]))
		go readBytes(pipe[0])
		go writeBytes(pipe[1])
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func readBytes(fd int) {
	for buffer := make([]byte, 1); ; {
		_, _ = syscall.Read(fd, buffer) // guilty
		compute(50 * time.Microsecond)
	}
}

// writeBytes makes the reader's calls both short and long enough to lose a processor.
func writeBytes(fd int) {
	for i := 0; ; i++ {
		_, _ = syscall.Write(fd, []byte("abc"))
		time.Sleep(time.Duration(i%4) * 8 * time.Millisecond)
	}
}
