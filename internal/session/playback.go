package session

import (
	"context"
	"time"
)

// Playback says where a view is among what has been received.
type Playback struct {
	// Following is true at the latest update. Otherwise the view is Paused, or plays at Speed.
	Following, Paused bool
	Speed             float64
	// At is between First and Last, which bound what can be gone back to.
	At, First, Last time.Duration
}

// The limits of Speed.
const (
	minSpeed = 1.0 / 8
	maxSpeed = 64
)

func (s *Session) playback() Playback {
	p := Playback{Following: s.head == nil, Paused: s.head != nil && !s.playing, Speed: s.speed, At: s.tape.now, First: s.tape.now, Last: s.tape.now}
	if len(s.tape.frames) > 0 {
		p.First = s.tape.frames[0].at
	}
	if s.head != nil {
		p.At = s.head.at
	}
	return p
}

// TogglePause holds the view still, or lets it go on. The target and other
// viewers are not told, and warnings go on being raised.
func (s *Session) TogglePause() {
	s.update(func() {
		switch {
		case s.head == nil && !s.source.Live && s.link == Ended:
			s.goTo(0)
			s.play()
		case s.head == nil:
			s.head, s.playing, s.rewound = &playhead{s.live.clone(), s.tape.end, s.tape.now}, false, false
		case s.playing:
			s.playing = false
		case s.source.Live && !s.rewound:
			s.head = nil
		default:
			s.play()
		}
		s.revision++
	})
}

func (s *Session) play() {
	if s.head != nil {
		s.playing, s.playedTo = true, s.head.at
		signal(s.wakePlayer)
	}
}

// Follow goes back to the latest update.
func (s *Session) Follow() {
	s.update(func() {
		s.head = nil
		s.revision++
	})
}

// Step pauses, and moves by a number of updates.
func (s *Session) Step(updates int) {
	s.update(func() {
		s.playing = false
		s.goTo(s.position() + updates)
	})
}

// Seek moves by a length of time.
func (s *Session) Seek(by time.Duration) {
	s.update(func() {
		if s.head == nil {
			s.playing = false
		}
		next := s.tape.after(s.playback().At + by)
		if by > 0 {
			next = max(next, s.position()+1)
		}
		if s.goTo(next); s.head != nil {
			s.playedTo = s.head.at
		}
	})
}

// SeekWarning pauses at the next update that raised a warning, or for a negative
// direction the one before. From the end it starts again. It reports whether there is one.
func (s *Session) SeekWarning(direction int) (found bool) {
	s.update(func() {
		from := s.position() - 1 + direction
		if s.head == nil && direction > 0 {
			from = 0
		}
		if direction > 0 {
			from = max(from, s.tape.first())
		}
		for n := from; n >= s.tape.first() && n < s.tape.end && !found; n += direction {
			if found = s.tape.frame(n).raised; found {
				s.playing = false
				s.goTo(n + 1)
			}
		}
	})
	return found
}

// ChangeSpeed multiplies the speed of playing.
func (s *Session) ChangeSpeed(factor float64) {
	s.update(func() { s.speed = min(max(s.speed*factor, minSpeed), maxSpeed) })
}

// position is the number of the frame after the one shown.
func (s *Session) position() int {
	if s.head == nil {
		return s.tape.end
	}
	return s.head.next
}

// goTo shows the state just before frame next, or as near as the tape allows.
func (s *Session) goTo(next int) {
	if len(s.tape.frames) == 0 {
		return
	}
	// A view that was paused between two chunks cannot be played on from.
	if s.head == nil || !s.head.store.Whole() {
		s.head = new(playhead)
	}
	s.rewound = true
	s.revision++
	if err := s.tape.seek(s.head, min(max(next, s.tape.first()+1), s.tape.end)); err != nil {
		s.head, s.err = nil, err
	}
}

const playTick = 50 * time.Millisecond

// keepPlaying moves a playing view on, until it catches up.
func (s *Session) keepPlaying(ctx context.Context) {
	for {
		select {
		case <-s.wakePlayer:
		case <-ctx.Done():
			return
		}
		for last := time.Now(); ctx.Err() == nil; {
			time.Sleep(playTick)
			passed := time.Since(last)
			if last = last.Add(passed); !s.advance(passed) {
				break
			}
		}
	}
}

func (s *Session) advance(passed time.Duration) (playing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.head == nil || !s.playing {
		return false
	}
	s.playedTo += time.Duration(float64(passed) * s.speed)
	if next := s.tape.after(s.playedTo); next >= s.tape.end {
		s.head = nil
		s.revision++
	} else if next != s.head.next {
		s.goTo(next)
	} else {
		return true
	}
	signal(s.changed)
	return s.head != nil
}
