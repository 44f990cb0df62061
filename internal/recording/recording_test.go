package recording_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/recording"
	"github.com/goconsole/goconsole/internal/report"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"google.golang.org/protobuf/proto"
)

// disk fills up after room bytes.
type disk struct {
	bytes.Buffer
	room int
}

var errFull = errors.New("no space left")

func (d *disk) Write(p []byte) (int, error) {
	n, _ := d.Buffer.Write(p[:min(len(p), d.room-d.Len())])
	if n < len(p) {
		return n, errFull
	}
	return n, nil
}

func (*disk) Close() error { return nil }

// write records ten updates of two chunks each, and returns how many were written whole.
func write(room int) (data []byte, updates int, err error) {
	d := &disk{room: room}
	w, err := recording.NewWriter(d)
	if err != nil {
		return d.Bytes(), 0, err
	}
	for second := range 10 {
		u := testkit.Crowd{Tasks: 6, Groups: 2, Active: 2}.Update(time.Duration(second+1) * time.Second)
		u.More = true
		if err = errors.Join(w.Write(u), w.Write(&pb.Update{})); err != nil {
			return d.Bytes(), w.Updates, err
		}
	}
	err = w.Close()
	return d.Bytes(), w.Updates, err
}

func read(data []byte) (*store.Store, error) {
	s, judge := store.New(), warn.NewJudge(warn.DefaultConfig())
	return s, recording.Read(bytes.NewReader(data), func(u *pb.Update) error {
		err := s.Apply(u)
		if err == nil && s.Whole() {
			judge.Review(s)
		}
		return err
	})
}

func TestAFullDiskLeavesEveryWholeUpdate(t *testing.T) {
	whole, _, err := write(1 << 20)
	testkit.Must(t, err)
	if s, err := read(whole); err != nil || s.Updates != 10 {
		t.Fatalf("%d updates, %v", s.Updates, err)
	}
	for room := 0; room < len(whole); room += 3 {
		data, written, err := write(room)
		s, readErr := read(data)
		if !errors.Is(err, errFull) || !errors.Is(readErr, recording.ErrCutOff) || s.Updates != written || written > 0 && !s.Whole() {
			t.Fatalf("with room for %d: %d written (%v), and %d read (%v)", room, written, err, s.Updates, readErr)
		}
	}
}

func TestDamageNeverGivesWrongFigures(t *testing.T) {
	whole, _, err := write(1 << 20)
	testkit.Must(t, err)
	want, _ := read(whole)
	for i := range whole {
		data := bytes.Clone(whole)
		data[i] ^= 0x10
		if got, err := read(data); err == nil && (got.Updates != 10 || *got.Task(1) != *want.Task(1)) {
			t.Errorf("damage at byte %d passed unnoticed", i)
		}
	}
}

func TestLimits(t *testing.T) {
	d := &disk{room: 1 << 20}
	w, err := recording.NewWriter(d)
	testkit.Must(t, err)
	bomb, err := recording.AppendChunk(nil, &pb.Update{Notice: strings.Repeat("x", 1<<20), More: true})
	testkit.Must(t, err)
	for range 200 {
		testkit.Must(t, w.WriteEncoded(bomb))
	}
	oversize := &disk{room: 1 << 20}
	w, err = recording.NewWriter(oversize)
	testkit.Must(t, errors.Join(err, w.WriteEncoded([]byte{0xff, 0xff, 0xff, 0x7f, 0, 0, 0, 0})))

	for says, data := range map[string][]byte{"300 times": d.Bytes(), "2 MiB": oversize.Bytes(), "format 9": []byte("goconsole rec\n\x00\x09")} {
		var err error
		if used := testkit.Allocated(func() { _, err = read(data) }); err == nil || !strings.Contains(err.Error(), says) || used > 128<<20 {
			t.Errorf("%s: %v, after allocating %d bytes", says, err, used)
		}
	}
}

// The fixture stands for what users have saved. It is never made again.
func TestFormat1StillOpens(t *testing.T) {
	r, err := report.Collect(t.Context(), testkit.Open(t, "testdata/v1.rec"), report.Options{Warnings: warn.DefaultConfig()})
	testkit.Must(t, err)
	var got strings.Builder
	testkit.Must(t, r.WriteText(&got))
	testkit.Golden(t, "testdata/v1.txt", got.String())
}

func FuzzRead(f *testing.F) {
	whole, _, _ := write(1 << 20)
	f.Add(whole)
	f.Add(testkit.Read(f, "testdata/v1.rec"))
	f.Fuzz(func(_ *testing.T, data []byte) { _, _ = read(data) })
}

// FuzzUpdate gets behind the checksums, to what reads the messages.
func FuzzUpdate(f *testing.F) {
	seed, err := proto.Marshal(testkit.Crowd{Tasks: 4, Groups: 2}.Update(time.Second))
	testkit.Must(f, err)
	f.Add(seed)
	testkit.Must(f, recording.Read(bytes.NewReader(testkit.Read(f, "testdata/v1.rec")), func(u *pb.Update) error {
		u.Target = &pb.Target{Session: 1}
		seed, err := proto.Marshal(u)
		f.Add(seed)
		return err
	}))
	f.Fuzz(func(t *testing.T, data []byte) {
		u := new(pb.Update)
		if proto.Unmarshal(data, u) != nil {
			return
		}
		src := &source.Source{Stream: func(_ context.Context, sink source.Sink) error {
			err := sink(u)
			later := proto.CloneOf(u)
			later.Target, later.ObservedNs = nil, u.GetObservedNs()+int64(time.Minute)
			return errors.Join(err, sink(later))
		}}
		if r, err := report.Collect(t.Context(), src, report.Options{Warnings: warn.DefaultConfig()}); err == nil {
			testkit.Must(t, errors.Join(r.WriteText(io.Discard), r.WriteJSON(io.Discard)))
		}
	})
}
