package warn_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
)

// BenchmarkReview judges one update of 100,000 tasks, with a minute of history.
func BenchmarkReview(b *testing.B) {
	for _, size := range []testkit.Crowd{{Tasks: 100_000, Groups: 50, Active: 200}, {Tasks: 100_000, Groups: 2000, Active: 10_000}} {
		b.Run(fmt.Sprintf("groups=%d/changed=%d", size.Groups, size.Active), func(b *testing.B) {
			s, judge := store.New(), warn.NewJudge(warn.DefaultConfig())
			for second := range 60 {
				testkit.Must(b, s.Apply(size.Update(time.Duration(second+1)*time.Second)))
				judge.Review(s)
			}
			for b.Loop() {
				judge.Review(s)
			}
		})
	}
}
