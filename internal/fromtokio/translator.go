// Package fromtokio translates what console-subscriber sends into our updates.
package fromtokio

import (
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// Caps on what a program can make us hold. Past them, entities are counted and not shown.
const (
	maxEntities = 1 << 21
	maxGroups   = 2048
	maxSites    = 4096
	maxText     = 256
)

// errBad is returned for a message that cannot be read.
var errBad = errors.New("console-subscriber sent a message that cannot be read")

// Translator follows one connection. Nothing says which process is at the
// other end, so the next connection needs a new one.
type Translator struct {
	// mu lets Lookup be called during a stream.
	mu     sync.Mutex
	target *pb.Target
	// origin is the Unix time that our clock starts at, and now the latest time on it.
	origin int64
	now    time.Duration

	fieldNames map[uint64][]string
	tasks      taskTable
	groups     groupTable
	waits      waitTable
	out        output

	overflow   pb.Overflow
	incomplete bool
}

// New returns a translator for the program with the given name.
func New(program string) *Translator {
	t := &Translator{
		target:     &pb.Target{Session: rand.Uint64()>>11 | 1, Program: program, Tokio: true},
		fieldNames: map[uint64][]string{},
	}
	t.tasks.init()
	t.groups.byKey, t.out.places = map[groupKey]*group{}, map[place]uint32{}
	t.waits.init()
	return t
}

// Translate takes one encoded Update of tokio's, and sends the chunks of one of
// ours. A message can be hundreds of megabytes, so it is read an entity at a time.
func (t *Translator) Translate(message []byte, send func(*pb.Update) error) error {
	u, err := split(message)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.setClock(u) {
		return nil
	}
	t.overflow.Events += u.dropped()
	err = errors.Join(
		eachMessage(u.metadata, 1, t.addMetadata),
		eachMessage(u.tasks, 1, t.announceTask), eachEntry(u.tasks, 3, t.updateTask),
		eachMessage(u.resources, 1, t.announceResource), eachEntry(u.resources, 2, t.updateResource),
		eachMessage(u.operations, 1, t.announceOperation), eachEntry(u.operations, 2, t.updateOperation),
	)
	if err != nil {
		return errBad
	}
	return t.emit(send)
}

// setClock starts ours when the oldest task did, since tokio's figures go back that far.
func (t *Translator) setClock(u *update) bool {
	now := u.now.AsTime().UnixNano()
	switch {
	case u.now == nil || now <= 0:
		return t.origin != 0
	case t.origin == 0:
		t.origin = now - 1
		_ = eachEntry(u.tasks, 3, func(_ uint64, stats *tokiopb.TaskStats) { // an error will come again
			if created := stats.GetCreated().AsTime().UnixNano(); created > 0 {
				t.origin = min(t.origin, created)
			}
		})
		t.target.StartUnixNs = t.origin
	}
	t.now = max(t.now, time.Duration(now-t.origin))
	return true
}

// never is before any time.
const never = time.Duration(math.MinInt64 / 4)

func (t *Translator) time(at *timestamppb.Timestamp) time.Duration {
	if at == nil {
		return never
	}
	return min(max(at.AsTime().Sub(time.Unix(0, t.origin)), never+1), t.now)
}

func length(d *durationpb.Duration) time.Duration { return min(max(d.AsDuration(), 0), -never) }

func amount(n uint64) int64 { return int64(min(n, 1<<53)) }

func (t *Translator) addMetadata(m *tokiopb.NewMetadata) {
	if names := m.GetMetadata().GetFieldNames(); len(t.fieldNames) < maxSites && len(names) <= 64 {
		t.fieldNames[m.GetId().GetId()] = names
	}
}
