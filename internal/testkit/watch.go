package testkit

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/budget"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/warn"
)

// Viewer is attached to a target until Close, or the end of the test.
type Viewer struct {
	*session.Session
	Close func()
	t     testing.TB
}

// Open returns the source for a target.
func Open(t testing.TB, target string) *source.Source {
	t.Helper()
	src, err := source.Open(t.Context(), target, source.Options{Budget: budget.Default})
	Must(t, err)
	return src
}

// Watch attaches to a target, with the default warnings.
func Watch(t testing.TB, target string) *Viewer {
	t.Helper()
	return WatchWith(t, Open(t, target), warn.DefaultConfig())
}

// WatchWith attaches to a source.
func WatchWith(t testing.TB, src *source.Source, config warn.Config) *Viewer {
	ctx, cancel := context.WithCancel(t.Context())
	s, done := session.New(src, config), make(chan struct{})
	go func() {
		defer close(done)
		if err := s.Run(ctx); err != nil {
			t.Error(err)
		}
	}()
	v := &Viewer{s, func() { cancel(); <-done }, t}
	t.Cleanup(v.Close)
	return v
}

// Until waits for a whole view that check accepts.
func (v *Viewer) Until(check func(*session.View) error) {
	v.t.Helper()
	Eventually(v.t, func() (err error) {
		v.Read(func(view *session.View) {
			if err = Expect(view.Whole(), "no whole update: %v", view.Err); err == nil {
				err = check(view)
			}
		})
		return err
	})
}

// Observe waits until the target has been observed for span in all.
func (v *Viewer) Observe(span time.Duration) {
	v.t.Helper()
	v.Until(func(view *session.View) error {
		return Expect(view.Now >= span, "observed only %v; %v %s", view.Now, view.Err, view.Notice)
	})
}

// Warning waits for a warning of the given kind to have been raised for a group.
// In a live Go program it waits for the line too, which a profile may have to supply.
func (v *Viewer) Warning(kind warn.Kind, name string) (found warn.Warning) {
	v.t.Helper()
	v.Until(func(view *session.View) error {
		for _, found = range view.Warnings {
			if found.Kind == kind && strings.Contains(found.Name, name) && (found.Location != nil || view.Target.GetTokio() || !view.Source.Live) {
				return nil
			}
		}
		return fmt.Errorf("no %s in %s after %v; there is:\n%s", kind, name, view.Now, Describe(view.Warnings))
	})
	return found
}

// NoWarnings fails the test if any has been raised.
func (v *Viewer) NoWarnings() {
	v.t.Helper()
	v.Read(func(view *session.View) {
		if len(view.Warnings) > 0 {
			v.t.Errorf("false alarm:\n%s", Describe(view.Warnings))
		}
	})
}

// Describe lists warnings for a test's message.
func Describe(warnings []warn.Warning) string {
	var b strings.Builder
	for _, w := range warnings {
		fmt.Fprintf(&b, "%s in %s at %s: %s; %s\n", w.Kind, w.Name, w.Location.Place(), w.Evidence, w.Cause)
	}
	return b.String()
}

// Group returns the group in use with the given name, or a blank one.
func Group(s *store.Store, name string) *store.Group {
	for i := range s.Groups {
		if g := &s.Groups[i]; g.GetName() == name && g.IsUsed() {
			return g
		}
	}
	return s.Group(0)
}

// Member returns a task of the group with the given name, or nil.
func Member(s *store.Store, name string) *store.Task {
	for t := range s.Tasks() {
		if s.Group(t.Group).GetName() == name {
			return t
		}
	}
	return nil
}

// SourceLine returns the text of the line that a warning points at.
func SourceLine(t testing.TB, w warn.Warning) string {
	t.Helper()
	if w.Location == nil || w.Location.File == "" {
		t.Fatalf("%s has no location: %+v at %+v", w.Kind, w, w.Location)
	}
	return strings.Split(string(Read(t, w.Location.File)), "\n")[w.Location.Line-1]
}
