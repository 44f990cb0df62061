//go:build peer

package main

import (
	"io"
	"runtime/trace"

	exptrace "golang.org/x/exp/trace"
)

// This is the baseline for what reading the trace in the process costs.
func init() {
	var output *io.PipeWriter
	commands["start-peer"] = func() any {
		var input *io.PipeReader
		input, output = io.Pipe()
		go func() {
			reader, err := exptrace.NewReader(input)
			for err == nil {
				_, err = reader.ReadEvent()
			}
			_, _ = io.Copy(io.Discard, input)
		}()
		return trace.Start(output)
	}
	commands["stop-peer"] = func() any {
		trace.Stop()
		return output.Close()
	}
}
