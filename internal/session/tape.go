package session

import (
	"sort"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/goconsole/goconsole/internal/recording"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// What is kept for going back. The oldest is dropped first.
const (
	LiveRewindSpan = 10 * time.Minute
	liveRewindSize = 64 << 20
	fileRewindSize = 512 << 20
)

const (
	// A seek replays from a checkpoint, so their spacing is what it costs.
	minCheckpointBytes = 3 << 20
	checkpointSpan     = time.Minute
)

var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<18)) // the options are valid
		return e
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
		return d
	})
)

// frame is one whole update.
type frame struct {
	packed []byte
	// at is on a clock that goes on through restarts of the target.
	at     time.Duration
	raised bool
}

// checkpoint is the model just before frame next.
type checkpoint struct {
	model
	next, size int
	at         time.Duration
}

// tape holds the latest frames. They are numbered from the start of the session.
type tape struct {
	maxSize int
	maxSpan time.Duration

	// The first checkpoint is just before frames[0]. With none, there are no frames.
	checkpoints []checkpoint
	frames      []frame
	end         int
	now         time.Duration
	size        int
	// unpackedSince is the size of the updates since the last checkpoint.
	unpackedSince int
}

func (t *tape) first() int { return t.end - len(t.frames) }

func (t *tape) frame(n int) *frame { return &t.frames[n-t.first()] }

// add appends an update, which has brought live to where it is.
func (t *tape) add(update []byte, advance time.Duration, raised bool, live model) {
	t.end++
	t.now += advance
	if len(t.checkpoints) > 0 {
		packed := packer().EncodeAll(update, nil)
		t.frames = append(t.frames, frame{append([]byte(nil), packed...), t.now, raised})
		t.size += len(packed)
		t.unpackedSince += len(update)
	}
	if size := live.store.Size(); size <= t.maxSize/3 && t.wantsCheckpoint(size) {
		t.checkpoint(live)
	}
	for len(t.checkpoints) > 0 && (t.size > t.maxSize || len(t.checkpoints) > 1 && t.now-t.checkpoints[1].at > t.maxSpan) {
		t.dropOldest()
	}
}

func (t *tape) wantsCheckpoint(size int) bool {
	n := len(t.checkpoints)
	return n == 0 || t.unpackedSince >= max(size, minCheckpointBytes) ||
		t.now-t.checkpoints[n-1].at >= checkpointSpan && t.unpackedSince >= size/8
}

func (t *tape) checkpoint(live model) {
	size := live.store.Size()
	t.checkpoints = append(t.checkpoints, checkpoint{live.clone(), t.end, size, t.now})
	t.size, t.unpackedSince = t.size+size, 0
}

func (t *tape) dropOldest() {
	until := t.end
	if len(t.checkpoints) > 1 {
		until = t.checkpoints[1].next
	}
	dropped := t.frames[:until-t.first()]
	t.size -= t.checkpoints[0].size
	for _, f := range dropped {
		t.size -= len(f.packed)
	}
	clear(dropped)
	t.checkpoints[0] = checkpoint{}
	t.frames, t.checkpoints = t.frames[len(dropped):], t.checkpoints[1:]
}

// after returns the number of the first frame that is later than at.
func (t *tape) after(at time.Duration) int {
	return t.first() + sort.Search(len(t.frames), func(i int) bool { return t.frames[i].at > at })
}

func (t *tape) unpack(n int) ([]byte, error) { return unpacker().DecodeAll(t.frame(n).packed, nil) }

// playhead is a model that is somewhere on a tape.
type playhead struct {
	model
	next int
	at   time.Duration
}

// seek brings p to just before frame next. The tape must hold the frame before that.
func (t *tape) seek(p *playhead, next int) error {
	nearest := t.checkpoints[sort.Search(len(t.checkpoints), func(i int) bool { return t.checkpoints[i].next > next })-1]
	if p.store == nil || p.next > next || p.next < nearest.next {
		*p = playhead{nearest.clone(), nearest.next, nearest.at}
	}
	for ; p.next < next; p.next++ {
		update, err := t.unpack(p.next)
		if err != nil {
			return err
		}
		p.at = t.frame(p.next).at
		if err := recording.Decode(update, func(u *pb.Update) error { _, err := p.apply(u); return err }); err != nil {
			return err
		}
	}
	return nil
}
