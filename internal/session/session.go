// Package session keeps a console's view of a target up to date: it
// reconnects, judges each update, and holds the view still during a pause.
package session

import (
	"context"
	"errors"
	"sync"
	"time"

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
	Err    error
	Paused bool
}

// Session is safe for concurrent use.
type Session struct {
	source  *source.Source
	judge   *warn.Judge
	changed chan struct{}

	mu   sync.Mutex
	live View
	// frozen is what is shown during a pause.
	frozen         *View
	inspected      uint64
	stopInspecting context.CancelFunc
}

// New returns a session that does nothing until Run.
func New(src *source.Source, config warn.Config) *Session {
	return &Session{
		source: src, judge: warn.NewJudge(config), changed: make(chan struct{}, 1),
		live: View{Store: store.New(), Source: src},
	}
}

// Changed receives when there is something new to show.
func (s *Session) Changed() <-chan struct{} { return s.changed }

// Read calls read with the view, which it must not keep.
func (s *Session) Read(read func(*View)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	view := s.live
	if s.frozen != nil {
		view = *s.frozen
		view.Link, view.Err = s.live.Link, s.live.Err
	}
	read(&view)
}

func (s *Session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.announce()
}

func (s *Session) announce() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// Run follows the target until it ends or ctx is done. It returns an error only
// if nothing at all could be read; later ones go in the view.
func (s *Session) Run(ctx context.Context) error {
	defer s.Inspect(0)
	for {
		err := s.source.Stream(ctx, s.apply)
		if ctx.Err() != nil {
			return nil
		}
		var link Link
		s.update(func() {
			link, s.live.Err, s.live.Link = s.live.Link, err, Ended
			if link != Connecting && s.source.Live && !errors.Is(err, source.ErrGone) {
				s.live.Link = Reconnecting
			}
		})
		if link == Connecting {
			return err
		}
		if !s.source.Live || errors.Is(err, source.ErrGone) {
			return nil
		}
		select {
		case <-time.After(retryInterval):
		case <-ctx.Done():
		}
	}
}

func (s *Session) apply(u *pb.Update) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if u.GetTarget() != nil {
		s.inspect(0)
	}
	s.live.Revision++
	if err := s.live.Apply(u); err != nil || !s.live.Whole() {
		return err
	}
	s.judge.Review(s.live.Store)
	s.live.Warnings = s.judge.Warnings()
	if s.frozen == nil || s.live.Link != Connected {
		s.announce()
	}
	s.live.Link, s.live.Err = Connected, nil
	return nil
}

// TogglePause holds the view still, or lets it catch up. The target and other
// viewers are not told, and warnings go on being raised.
func (s *Session) TogglePause() {
	s.update(func() {
		if s.frozen != nil {
			s.frozen = nil
			return
		}
		s.live.Revision++
		s.frozen = new(s.live)
		s.frozen.Store, s.frozen.Paused = s.live.Clone(), true
		s.live.Revision++
	})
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
	s.inspected, s.stopInspecting, s.live.Details = task, nil, nil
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
					s.live.Details = details
				}
			})
			return nil
		})
	}()
}
