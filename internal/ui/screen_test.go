package ui_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/ui"
	"github.com/goconsole/goconsole/internal/warn"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// terminal is a simulation screen that keeps each frame as text.
type terminal struct {
	tcell.SimulationScreen
	t             testing.TB
	width, height int
	ended         chan error

	mu                sync.Mutex
	frame             string
	selected, picture string
	coloured          bool
	shown             chan struct{}
	// quiet skips the text, which a benchmark is not to be charged for.
	quiet atomic.Bool
}

func (s *terminal) Init() error {
	err := s.SimulationScreen.Init()
	s.SetSize(s.width, s.height)
	return err
}

func (s *terminal) Show() {
	s.SimulationScreen.Show()
	if !s.quiet.Load() {
		s.capture()
	}
	select {
	case s.shown <- struct{}{}:
	default:
	}
}

func (s *terminal) capture() {
	var frame strings.Builder
	var selected string
	coloured := false
	width, height := s.Size()
	for y := range height {
		var row strings.Builder
		var attributes tcell.AttrMask
		for x := 0; x < width; {
			text, style, cells := s.Get(x, y)
			var foreground tcell.Color
			foreground, _, attributes = style.Decompose()
			row.WriteString(text)
			x, coloured = x+max(cells, 1), coloured || foreground != tcell.ColorDefault
		}
		if attributes&tcell.AttrReverse != 0 {
			selected = row.String()
		}
		frame.WriteString(strings.TrimRight(row.String(), " ") + "\n")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frame, s.selected, s.coloured = frame.String(), selected, coloured
	if *screenshots {
		s.picture = svg(s)
	}
}

func newTerminal(t testing.TB, width, height int) *terminal {
	return &terminal{SimulationScreen: tcell.NewSimulationScreen("UTF-8"), t: t, width: width, height: height, ended: make(chan error, 1), shown: make(chan struct{}, 1)}
}

func open(t testing.TB, src *source.Source, width, height int, options ui.Options) *terminal {
	s := newTerminal(t, width, height)
	ctx, cancel := context.WithCancel(t.Context())
	options.RetainFor = time.Minute
	go func() {
		defer close(s.ended)
		s.ended <- ui.Run(ctx, s, session.New(src, warn.DefaultConfig()), options)
	}()
	t.Cleanup(func() {
		cancel()
		testkit.Must(t, <-s.ended)
	})
	s.await(`\? help`)
	return s
}

// attach opens a console on the subject, running the given scenarios.
func attach(t testing.TB, width, height int, scenarios ...string) (*terminal, *testkit.Process) {
	subject := testkit.Start(t, append([]string{testkit.Instrumented(t)}, scenarios...)...)
	return open(t, testkit.Open(t, subject.Target), width, height, ui.Options{}), subject
}

var specialKeys = map[string]tcell.Key{
	"Enter": tcell.KeyEnter, "Esc": tcell.KeyEscape, "Up": tcell.KeyUp, "Down": tcell.KeyDown, "Left": tcell.KeyLeft, "Right": tcell.KeyRight,
	"PgDn": tcell.KeyPgDn, "Ctrl-U": tcell.KeyCtrlU,
}

// press sends named keys, and types anything else.
func (s *terminal) press(keys ...string) {
	post := func(key tcell.Key, r rune) {
		testkit.Eventually(s.t, func() error { return s.PostEvent(tcell.NewEventKey(key, r, 0)) })
	}
	for _, text := range keys {
		if key, ok := specialKeys[text]; ok {
			post(key, 0)
			continue
		}
		for _, r := range text {
			post(tcell.KeyRune, r)
		}
	}
}

func (s *terminal) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.frame
}

// await waits for one frame that matches every pattern, or does not if it
// starts with "NOT ".
func (s *terminal) await(patterns ...string) {
	s.t.Helper()
	testkit.Eventually(s.t, func() error { return testkit.Shows(s.text(), patterns) })
}

func (s *terminal) awaitSelected(pattern string) {
	s.t.Helper()
	testkit.Eventually(s.t, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		return testkit.Expect(regexp.MustCompile(pattern).MatchString(s.selected), "%q is selected, not %q, in:\n%s", s.selected, pattern, s.frame)
	})
}

// moveTo puts the cursor on the first line of a document that matches.
func (s *terminal) moveTo(pattern string) {
	s.t.Helper()
	rows := strings.Split(s.text(), "\n")
	top := slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, "─ ") })
	s.press("gg", strings.Repeat("j", slices.IndexFunc(rows[top+1:], regexp.MustCompile(pattern).MatchString)))
	s.awaitSelected(pattern)
}
