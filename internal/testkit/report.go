package testkit

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/goconsole/goconsole/internal/report"
)

// Report reads the JSON report that a command printed, and checks its exit status.
func (r Result) Report(t testing.TB, status int) *report.Report {
	t.Helper()
	parsed := new(report.Report)
	if err := json.Unmarshal([]byte(r.Stdout), parsed); err != nil || r.Status != status {
		t.Fatalf("exit status %d, not %d; %v\n%s\n%.2000s", r.Status, status, err, r.Stderr, r.Stdout)
	}
	return parsed
}

// Refused checks for exit status 2, no data, and one line that has all of the given texts.
func (r Result) Refused(t testing.TB, says ...string) {
	t.Helper()
	ok := r.Status == 2 && r.Stdout == "" && strings.Count(r.Stderr, "\n") == 1
	for _, text := range says {
		ok = ok && strings.Contains(r.Stderr, text)
	}
	if !ok {
		t.Errorf("want status 2 and one line with %q; got %d, %q and %.200q", says, r.Status, r.Stderr, r.Stdout)
	}
}

// Reported returns the group with the given name in a report.
func Reported(t testing.TB, r *report.Report, name string) report.Group {
	t.Helper()
	for _, g := range r.Groups {
		if g.Name == name {
			return g
		}
	}
	t.Fatalf("no group %s in %+v", name, r.Groups)
	return report.Group{}
}
