package session_test

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
)

// play reads the given number of seconds of a crowd, as a file or as a live process.
func play(t testing.TB, crowd testkit.Crowd, seconds int, live bool) *testkit.Viewer {
	viewer := testkit.WatchWith(t, &source.Source{Live: live, Stream: func(_ context.Context, sink source.Sink) (err error) {
		for second := 1; second <= seconds && err == nil; second++ {
			err = sink(crowd.Update(time.Duration(second) * time.Second))
		}
		return err
	}}, warn.DefaultConfig())
	viewer.Until(ended)
	return viewer
}

func ended(v *session.View) error { return testkit.Expect(v.Link == session.Ended, "still reading") }

func state(viewer *testkit.Viewer) (now time.Duration, all string) {
	viewer.Read(func(v *session.View) {
		now, all = v.Now, fmt.Sprint(*v.Task(1), *v.Task(700), v.Group(1).Totals(v.Now), v.Runtime, v.Location(v.Task(3)).Path())
	})
	return now, all
}

var crowd = testkit.Crowd{Tasks: 2000, Groups: 10, Active: 500}

func TestSeekingGivesWhatWasLiveThen(t *testing.T) {
	viewer := play(t, crowd, 400, false)
	for _, move := range []struct {
		do   func()
		want int
	}{
		{func() { viewer.Seek(-150 * time.Second) }, 250},
		{func() { viewer.Step(-1) }, 249},
		{func() { viewer.Seek(-time.Hour) }, 1},
		{func() { viewer.Step(1) }, 2},
		{func() { viewer.Seek(300 * time.Second) }, 302},
		{viewer.Follow, 400},
	} {
		move.do()
		now, got := state(viewer)
		if _, want := state(play(t, crowd, move.want, false)); got != want || now != time.Duration(move.want)*time.Second {
			t.Errorf("at %v, wanting second %d:\n%s\n%s", now, move.want, got, want)
		}
	}
}

func TestPlaysToTheEnd(t *testing.T) {
	viewer := play(t, crowd, 30, false)
	viewer.TogglePause()
	viewer.TogglePause()
	if now, _ := state(viewer); now > 20*time.Second {
		t.Fatalf("playing began at %v", now)
	}
	viewer.ChangeSpeed(1000)
	viewer.TogglePause()
	viewer.Until(func(v *session.View) error { return testkit.Expect(v.Following && v.Speed == 64, "%+v", v.Playback) })
}

func TestALiveViewKeepsOnlyTheLastMinutes(t *testing.T) {
	viewer := play(t, crowd, 1500, true)
	viewer.Seek(-time.Hour)
	oldest, want := state(viewer)
	if kept := 1500*time.Second - oldest; kept < session.LiveRewindSpan-time.Second || kept > session.LiveRewindSpan+2*time.Minute {
		t.Errorf("%v is kept", kept)
	}

	// What is saved then starts with a snapshot made from the store.
	path := filepath.Join(t.TempDir(), "saved.rec")
	testkit.Must(t, viewer.StartRecording(path))
	_, err := viewer.StopRecording()
	testkit.Must(t, err)
	saved := testkit.Watch(t, path)
	saved.Until(ended)
	saved.Seek(oldest - 1500*time.Second)
	if now, got := state(saved); got != want {
		t.Errorf("at %v the recording has\n%s\nand at %v the view had\n%s", now, got, oldest, want)
	}
	if viewer.StartRecording(path) == nil {
		t.Error("a file was replaced")
	}
}
