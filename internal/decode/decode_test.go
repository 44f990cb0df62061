package decode_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

type happening struct {
	kind decode.Kind
	g    decode.Slot
	time int64
}

// reader decodes what is written to its splitter.
type reader struct {
	decode.Splitter
	seen    []happening
	numbers []uint64
	gaps    []bool
}

func newReader() *reader {
	r, d := new(reader), decode.NewDecoder()
	r.Limit, r.Oversize = 1<<26, func() error { return nil }
	r.Emit = func(g *decode.Generation) error {
		span, err := d.Begin(g)
		for events := d.Next(); len(events) > 0; events = d.Next() {
			for _, ev := range events {
				r.seen = append(r.seen, happening{ev.Kind, ev.G, ev.Time})
			}
		}
		r.numbers, r.gaps = append(r.numbers, g.Number), append(r.gaps, span.AfterGap)
		return errors.Join(err, d.Err())
	}
	return r
}

func read(data []byte) (*reader, error) {
	r := newReader()
	if _, err := r.Write(data); err != nil {
		return r, err
	}
	return r, r.Close()
}

func TestEveryFormatGivesTheSameEvents(t *testing.T) {
	want, err := read(testkit.Handover(26))
	testkit.Must(t, err)
	if len(want.seen) != 16 {
		t.Fatalf("got %d events", len(want.seen))
	}
	for _, version := range []int{22, 23, 25} {
		got, err := read(testkit.Handover(version))
		if err != nil || !slices.Equal(got.seen, want.seen) {
			t.Errorf("format 1.%d: %v, %v", version, got.seen, err)
		}
	}
}

func TestSequenceNumbersSettleTies(t *testing.T) {
	// Thread 1 wakes goroutine 2 on the same tick as thread 2 blocks it.
	r, err := read(testkit.Handover(26))
	testkit.Must(t, err)
	at := func(kind decode.Kind) int {
		return slices.IndexFunc(r.seen, func(h happening) bool { return h.kind == kind && h.time == 1400_000 })
	}
	if block, unblock := at(decode.Block), at(decode.Unblock); block < 0 || unblock < block {
		t.Errorf("the block is event %d, and the wake %d", block, unblock)
	}
}

func TestPiecesOfAnySize(t *testing.T) {
	data := testkit.Read(t, testkit.Trace(t, testkit.Plain(t), 50*time.Millisecond, "http-gentle", "pull"))
	want, err := read(data)
	testkit.Must(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for _, largest := range []int{1, 7, 50, 70_000} {
		got := newReader()
		for rest := data; len(rest) > 0; {
			n, err := got.Write(rest[:min(len(rest), 1+random.IntN(largest))])
			testkit.Must(t, err)
			rest = rest[n:]
		}
		if err := got.Close(); err != nil || len(got.seen) != len(want.seen) || len(want.seen) == 0 {
			t.Errorf("pieces up to %d: %d events for %d, %v", largest, len(got.seen), len(want.seen), err)
		}
	}
}

func TestCutAnywhereKeepsWholeGenerations(t *testing.T) {
	for _, version := range []int{22, 26} {
		data := testkit.Handover(version)
		clean := 0
		for size := decode.HeaderSize + 1; size < len(data); size++ {
			r, err := read(data[:size])
			if err == nil {
				clean++
			} else if !errors.Is(err, decode.ErrCutOff) {
				t.Errorf("format 1.%d cut at %d: %v", version, size, err)
			}
			if len(r.seen) != 0 && len(r.seen) != 8 {
				t.Errorf("format 1.%d cut at %d gave %d events", version, size, len(r.seen))
			}
		}
		if clean != 1 {
			t.Errorf("format 1.%d: %d cuts passed for an end, and only the one between generations can", version, clean)
		}
	}
}

func TestRepeatsAreSkippedAndGapsMarked(t *testing.T) {
	window := func(numbers ...uint64) []byte {
		trace := testkit.Header(26)
		for _, n := range numbers {
			trace = testkit.AppendGeneration(trace, n, testkit.Running(1000*n, 1, 0, 1))
		}
		return trace
	}
	r := newReader()
	for _, data := range [][]byte{window(1, 2), window(2, 3), window(5, 6)} {
		r.Rewind()
		_, err := r.Write(data)
		testkit.Must(t, err)
	}
	r.Restart()
	_, err := r.Write(window(7))
	testkit.Must(t, err)
	if !slices.Equal(r.numbers, []uint64{1, 2, 3, 5, 6, 7}) || !slices.Equal(r.gaps, []bool{true, false, false, true, false, true}) {
		t.Errorf("generations %v, after gaps %v", r.numbers, r.gaps)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	generation := func(events ...testkit.Event) []byte {
		return testkit.AppendGeneration(testkit.Header(26), 1, append(testkit.Running(1, 1, 0, 1), events...))
	}
	for name, c := range map[string]struct {
		data []byte
		is   error
		says string
	}{
		"empty":         {nil, decode.ErrNotTrace, ""},
		"text":          {[]byte("<html>404 page not found</html>"), decode.ErrNotTrace, ""},
		"too old":       {testkit.Header(21), decode.ErrVersion, "go 1.21"},
		"too new":       {testkit.Header(99), decode.ErrVersion, "go 1.99"},
		"bad batch":     {append(testkit.Header(26), 77), decode.ErrCorrupt, "byte 77"},
		"huge batch":    {append(testkit.Header(26), 1, 1, 1, 1, 0xff, 0xff, 0xff, 0x7f), decode.ErrCorrupt, "batch header"},
		"unknown event": {generation(testkit.Event{2, 99}), decode.ErrCorrupt, "byte 99"},
		"short event":   {generation(testkit.Event{2, testkit.OpGoBlock}), decode.ErrCorrupt, "past the end"},
		"no order":      {generation(testkit.Event{2, testkit.OpGoUnblock, 9, 1, 0}), decode.ErrCorrupt, "no order"},
	} {
		if _, err := read(c.data); !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnOversizeGenerationIsDroppedAndTold(t *testing.T) {
	large := make([][]testkit.Event, 100)
	for i := range large {
		large[i] = []testkit.Event{{2000, testkit.OpProcStatus, 0, 2}}
	}
	trace := testkit.AppendGeneration(testkit.Header(26), 1, testkit.Running(1000, 1, 0, 1))
	trace = testkit.AppendGeneration(testkit.AppendGeneration(trace, 2, large...), 3, testkit.Running(3000, 1, 0, 1))
	r, told := newReader(), 0
	r.Limit, r.Oversize = 4096, func() error { told++; return nil }
	if _, err := r.Write(trace); err != nil || told != 1 || !slices.Equal(r.numbers, []uint64{1, 3}) || !r.gaps[1] {
		t.Errorf("%v; told %d times; %v, %v", err, told, r.numbers, r.gaps)
	}
}
