// Package session keeps a console's view of a target up to date: it
// reconnects, judges each update, and lets the user pause, go back and record.
package session

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/goconsole/goconsole/internal/recording"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const retryInterval = 500 * time.Millisecond

// Link is the state of the connection.
type Link uint8

// The states of a link.
const (
	Connecting Link = iota
	Connected
	Reconnecting
	// Ended: the file is read, or the process is gone.
	Ended
)

// View is what there is to show.
type View struct {
	*store.Store
	Warnings []warn.Warning
	// Details is of the task being inspected, or nil.
	Details *pb.TaskDetails
	// Revision changes whenever Store or Warnings does.
	Revision uint64

	Source *source.Source
	Link   Link
	// Err is why the link is not up, or nil.
	Err error
	Playback
	// Recording is the file being written, or "".
	Recording string
}

// Session is safe for concurrent use.
type Session struct {
	// Raised, if set before Run, is told of each new warning. It must not block.
	Raised func(warn.Warning)

	source              *source.Source
	changed, wakePlayer chan struct{}

	mu       sync.Mutex
	live     model
	link     Link
	err      error
	revision uint64

	tape tape
	// pending is the chunks so far of the update being received.
	pending []byte
	// head is what is shown in place of live, or nil. rewound: it has been moved.
	head             *playhead
	playing, rewound bool
	playedTo         time.Duration
	speed            float64

	recorder      *recording.Writer
	recordingPath string
	recordingErr  error

	inspected      uint64
	details        *pb.TaskDetails
	stopInspecting context.CancelFunc
}

// New returns a session that does nothing until Run.
func New(src *source.Source, config warn.Config) *Session {
	s := &Session{
		source: src, changed: make(chan struct{}, 1), wakePlayer: make(chan struct{}, 1),
		live: model{store.New(), warn.NewJudge(config)}, speed: 1,
		tape: tape{maxSize: fileRewindSize, maxSpan: math.MaxInt64},
	}
	if src.Live {
		s.tape.maxSize, s.tape.maxSpan = liveRewindSize, LiveRewindSpan
	}
	s.tape.checkpoint(s.live)
	return s
}

// Changed receives when there is something new to show.
func (s *Session) Changed() <-chan struct{} { return s.changed }

// Read calls read with the view, which it must not keep.
func (s *Session) Read(read func(*View)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shown, details := s.live, s.details
	if s.head != nil {
		shown, details = s.head.model, nil
	}
	read(&View{
		Store: shown.store, Warnings: shown.judge.Warnings(), Details: details, Revision: s.revision,
		Source: s.source, Link: s.link, Err: cmp.Or(s.err, s.recordingErr), Playback: s.playback(), Recording: s.recordingPath,
	})
}

func (s *Session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	signal(s.changed)
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Run follows the target, and plays when asked to, until ctx is done. It returns
// early only if nothing at all could be read; later errors go in the view.
func (s *Session) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var player sync.WaitGroup
	player.Go(func() { s.keepPlaying(ctx) })
	err := s.follow(ctx)
	if err != nil {
		cancel()
	}
	player.Wait()
	cancel()
	s.Inspect(0)
	_, recordingErr := s.StopRecording()
	return cmp.Or(err, recordingErr)
}

func (s *Session) follow(ctx context.Context) error {
	for {
		err := s.source.Stream(ctx, s.apply)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // being stopped is no failure
		}
		var was Link
		retry := err != nil && s.source.Live && !errors.Is(err, source.ErrGone)
		s.update(func() {
			was, s.link, s.err, s.pending = s.link, Ended, err, nil
			if retry {
				s.link = Reconnecting
			}
		})
		if was == Connecting && !errors.Is(err, source.ErrGone) {
			return err
		}
		if !retry {
			return nil
		}
		select {
		case <-time.After(retryInterval):
		case <-ctx.Done():
		}
	}
}

func (s *Session) apply(u *pb.Update) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if u.GetTarget() != nil {
		s.inspect(0)
		s.pending = s.pending[:0]
	}
	if s.head == nil {
		s.revision++
	}
	raised, err := s.live.apply(u)
	if err != nil {
		return err
	}
	// A process too large to rewind need not be encoded, unless it is being recorded.
	if len(s.tape.checkpoints) > 0 || s.recorder != nil {
		if s.pending, err = recording.AppendChunk(s.pending, u); err != nil {
			return err
		}
	}
	if !s.live.store.Whole() {
		return nil
	}
	s.record(s.pending)
	s.tape.add(s.pending, s.live.store.Advance, len(raised) > 0, s.live)
	if s.pending = s.pending[:0]; cap(s.pending) > recording.MaxChunk {
		s.pending = nil
	}
	for _, w := range raised {
		if s.Raised != nil {
			s.Raised(w)
		}
	}
	s.link, s.err = Connected, nil
	signal(s.changed)
	return nil
}

// Inspect asks for the details of a task in place of any other, or of none for 0.
func (s *Session) Inspect(task uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inspect(task)
}

func (s *Session) inspect(task uint64) {
	if task == s.inspected || s.source.Inspect == nil {
		return
	}
	if s.stopInspecting != nil {
		s.stopInspecting()
	}
	s.inspected, s.stopInspecting, s.details = task, nil, nil
	if task == 0 {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.stopInspecting = cancel
	go func() {
		// Without details, the screen falls back to the figures of the group, and says so.
		_ = s.source.Inspect(ctx, task, func(details *pb.TaskDetails) error {
			s.update(func() {
				if ctx.Err() == nil {
					s.details = details
				}
			})
			return nil
		})
	}()
}
