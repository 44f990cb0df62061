package fold_test

import (
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/decode"
	"github.com/goconsole/goconsole/internal/fold"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"google.golang.org/protobuf/proto"
)

// FuzzTrace takes any bytes through the decoder, the fold, the store and the
// rules, going on after errors as a live process does.
func FuzzTrace(f *testing.F) {
	for _, version := range []int{22, 23, 25, 26} {
		f.Add(testkit.Handover(version))
	}
	f.Add(testkit.Read(f, testkit.Trace(f, testkit.Plain(f), time.Millisecond, "pull", "syscalls")))
	f.Fuzz(func(t *testing.T, data []byte) {
		folded, s, judge := fold.New(&pb.Target{}), store.New(), warn.NewJudge(warn.DefaultConfig())
		cursor := folded.NewCursor()
		_ = testkit.Split(data, func(g *decode.Generation) error {
			_ = folded.Add(g)
			for more := true; more; {
				chunk := cursor.Next()
				_, err := proto.Marshal(chunk)
				testkit.Must(t, err)
				testkit.Must(t, s.Apply(chunk))
				more = chunk.GetMore()
			}
			judge.Review(s)
			if live := s.Census(func(*store.Group) bool { return true }).Live(); live != int64(folded.Live()) {
				t.Errorf("the groups hold %d tasks, and %d are alive", live, folded.Live())
			}
			return nil
		})
	})
}
