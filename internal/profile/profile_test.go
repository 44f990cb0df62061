package profile_test

import (
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/profile"
)

func FuzzParse(f *testing.F) {
	var own strings.Builder
	if err := pprof.Lookup(profile.Goroutines).WriteTo(&own, 1); err != nil {
		f.Fatal(err)
	}
	if !slices.ContainsFunc(profile.Parse(own.String()), func(r profile.Record) bool { return strings.Contains(profile.Key(r.Stack), "profile_test.go:") }) {
		f.Fatalf("this test is not found in:\n%s", own.String())
	}
	f.Add(own.String())
	f.Fuzz(func(t *testing.T, text string) {
		for _, r := range profile.Parse(text) {
			if r.Count < 0 || r.Stack.Location() == nil {
				t.Errorf("%+v", r)
			}
		}
	})
}

func TestRequestsAreRare(t *testing.T) {
	for name, c := range map[string]struct {
		suspects func(second int64) int64
		cost     time.Duration
		want     []int64
	}{
		"none":       {func(int64) int64 { return 0 }, 0, nil},
		"idle pool":  {func(int64) int64 { return 100 }, 0, []int64{1}},
		"leak":       {func(s int64) int64 { return s }, 0, []int64{1, 11, 31, 71, 151}},
		"large heap": {func(s int64) int64 { return s }, time.Second, []int64{100, 200}},
	} {
		var schedule profile.Schedule
		var got []int64
		for second := int64(1); second < 300; second++ {
			if schedule.Due(time.Duration(second)*time.Second, c.suspects(second), c.cost) {
				got = append(got, second)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: asked at %v", name, got)
		}
	}
}
