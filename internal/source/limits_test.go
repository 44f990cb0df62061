package source_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/store"
	tk "github.com/goconsole/goconsole/internal/testkit"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func TestADecodeErrorCostsOneGeneration(t *testing.T) {
	trace := tk.Header(26)
	for number, last := range []tk.Event{{100, tk.OpGoStop, tk.Preempted, 0}, {1100, 99}, {2100, tk.OpGoBlock, tk.ChanReceive, 0}} {
		trace = tk.AppendGeneration(trace, uint64(number+1), append(tk.Running(uint64(1000*number), 1, 0, 1), last))
	}
	traces := []io.Reader{bytes.NewReader(trace)}
	s := store.New()
	tk.Must(t, source.Piped("test", func(context.Context) (*pb.Target, io.ReadCloser, error) {
		if len(traces) == 0 {
			return nil, nil, io.EOF
		}
		defer func() { traces = nil }()
		return &pb.Target{}, io.NopCloser(traces[0]), nil
	}).Stream(t.Context(), s.Apply))
	if !strings.Contains(s.Notice, "skipped part of the trace") || s.Task(1).State.String() != "idle" || s.Elapsed.Microseconds() != 2100 || s.Now >= s.Elapsed {
		t.Errorf("%v of %v; %q; %+v", s.Now, s.Elapsed, s.Notice, s.Task(1))
	}
}

// Each is refused by name, having allocated little. A hang would end in the test's timeout.
func TestTracesPastALimit(t *testing.T) {
	threads := make([][]tk.Event, decode.MaxThreads+1)
	stalls := make([][]tk.Event, 20_000)
	for i := range threads {
		threads[i] = []tk.Event{{1, tk.OpProcStatus, 0, 2}}
	}
	for i := range stalls {
		stalls[i] = []tk.Event{{1, tk.OpGoStart, 7, 1}}
	}
	// One thread goes on and on, while all the others wait for an event that never comes.
	for i := range uint64(10_000) {
		stalls[0] = append(stalls[0][:i], tk.Event{2 + 1000*i, tk.OpProcStatus, 0, 2})
	}
	table := func(data ...byte) []byte {
		return append(append(binary.AppendUvarint(append(tk.Header(26), 1, 1, 1, 1), uint64(len(data))), data...), 52)
	}
	for says, trace := range map[string][]byte{
		"limit of 65536 threads": tk.AppendGeneration(tk.Header(26), 1, threads...),
		"no order":               tk.AppendGeneration(tk.Header(26), 1, stalls...),
		"bad table of kind 4":    table(4, 5, 0xff, 0xff, 0xff, 0xff, 0x0f, 0),
		"bad table of kind 2":    table(2, 3, 1, 0xff, 0xff, 0xff, 0xff, 0x0f),
	} {
		var err error
		src := tk.Open(t, tk.Write(t, "hostile.trace", trace))
		if used := tk.Allocated(func() { err = src.Stream(t.Context(), store.New().Apply) }); err == nil || !strings.Contains(err.Error(), says) || used > 64<<20 {
			t.Errorf("%s: %v, after allocating %d bytes", says, err, used)
		}
	}
}

func TestUpdatesPastALimit(t *testing.T) {
	for name, u := range map[string]*pb.Update{
		"groups":  {Groups: make([]*pb.Group, 10_000)},
		"sites":   {Sites: make([]*pb.Site, 20_000)},
		"origins": {GroupStats: []*pb.GroupStats{{Origins: make([]*pb.Origin, 65)}}},
		"notes":   {Tasks: []*pb.Task{{Notes: make([]*pb.Note, 65)}}},
	} {
		u.Target = &pb.Target{}
		if err := store.New().Apply(u); !errors.Is(err, store.ErrLimit) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
