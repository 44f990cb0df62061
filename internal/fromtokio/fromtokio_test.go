package fromtokio_test

import (
	"encoding/binary"
	"errors"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/fromtokio"
	"github.com/goconsole/goconsole/internal/measure"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// captured returns what the Rust fixture sent. `.ci/tokio -run Capture -capture` makes it again.
func captured(t testing.TB) (messages [][]byte) {
	for rest := testkit.Read(t, "testdata/fixture.capture"); len(rest) > 0; {
		size, n := binary.Uvarint(rest)
		messages, rest = append(messages, rest[n:][:size]), rest[n:][size:]
	}
	return messages
}

type replayer struct {
	tokiopb.UnimplementedInstrumentServer
	updates []*tokiopb.Update
}

func (r *replayer) WatchUpdates(_ *tokiopb.Nothing, stream grpc.ServerStreamingServer[tokiopb.Update]) (err error) {
	for _, u := range r.updates {
		err = errors.Join(err, stream.Send(u))
	}
	<-stream.Context().Done()
	return err
}

func (*replayer) WatchTaskDetails(req *tokiopb.TaskDetailsRequest, stream grpc.ServerStreamingServer[tokiopb.TaskDetails]) error {
	if req.GetId() == nil {
		return status.Error(codes.InvalidArgument, "no id")
	}
	return stream.Send(&tokiopb.TaskDetails{PollTimes: &tokiopb.Durations{Histogram: []byte("rubbish"), Outliers: 9}})
}

func replay(t *testing.T, updates []*tokiopb.Update) *testkit.Viewer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	server := grpc.NewServer()
	tokiopb.RegisterInstrumentServer(server, &replayer{updates: updates})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	viewer := testkit.Watch(t, listener.Addr().String())
	viewer.Until(func(v *session.View) error {
		return testkit.Expect(v.Updates == len(updates), "%d updates; %v", v.Updates, v.Err)
	})
	return viewer
}

func TestTheFixture(t *testing.T) {
	var updates []*tokiopb.Update
	for _, message := range captured(t) {
		updates = append(updates, new(tokiopb.Update))
		testkit.Must(t, proto.Unmarshal(message, updates[len(updates)-1]))
	}
	viewer := replay(t, updates)
	var ticker uint64
	viewer.Read(func(v *session.View) {
		var got []string
		for _, w := range v.Warnings {
			got = append(got, string(w.Kind)+" "+w.Name)
		}
		if joined := strings.Join(got, ", "); joined != "never-yielded hog, lost-waker lost, self-wakes self-waker, large-future large, auto-boxed-future boxed" {
			t.Error(joined)
		}
		task, lockers := testkit.Member(v.Store, "ticker"), testkit.Group(v.Store, "locker").Totals(v.Now)
		if c := task.Counters(v.Now); c.Polls < 50 || c.Total() > v.Now || c.Total() < v.Now*9/10 || lockers.Live != 2 || lockers.Spawned != 2 ||
			!strings.HasPrefix(v.Extras(task).Fields, "kind=task size.bytes=") || !slices.ContainsFunc(slices.Collect(v.Tasks()), func(t *store.Task) bool { return v.WaitsOn(t) == "Mutex" }) {
			t.Errorf("after %v: %+v, %q, %+v", v.Now, c, v.Extras(task).Fields, lockers)
		}
		ticker = task.ID
	})
	viewer.Inspect(ticker)
	viewer.Until(func(v *session.View) error {
		return testkit.Expect(v.Details != nil && v.Details.GetPollTimes() == nil, "a bad histogram became %v", v.Details)
	})
}

func at(seconds int64) *timestamppb.Timestamp {
	return &timestamppb.Timestamp{Seconds: 1_800_000_000 + seconds}
}

func TestOddAndHugeMessages(t *testing.T) {
	huge := &tokiopb.TaskUpdate{Stats: map[uint64]*tokiopb.TaskStats{}, DroppedEvents: 7}
	name := []*tokiopb.Field{{Name: &tokiopb.Field_TextName{TextName: "task.name"}, Value: &tokiopb.Field_Debug{Debug: strings.Repeat("n", 1000)}}}
	for id := range uint64(6000) {
		huge.Announced = append(huge.Announced, &tokiopb.Task{Id: &tokiopb.Id{Id: id + 10}, Fields: name})
		huge.Stats[id+10] = &tokiopb.TaskStats{Created: at(0)}
	}
	odd := &tokiopb.TaskUpdate{
		Announced: []*tokiopb.Task{{}, {Id: &tokiopb.Id{Id: 1}, Fields: []*tokiopb.Field{{}, {Name: &tokiopb.Field_NameIndex{NameIndex: 99}}}}},
		Stats: map[uint64]*tokiopb.TaskStats{
			1: {}, 2: {Created: at(0), Polls: &tokiopb.PollStats{Polls: 1 << 63, Busy: &durationpb.Duration{Seconds: -5}}}, 10: {Created: at(0), Dropped: at(2)},
		},
	}
	replay(t, []*tokiopb.Update{
		{Now: at(1), Tasks: huge}, {Now: at(2), Tasks: huge}, {Now: at(3), Tasks: odd},
		{Tasks: odd, Operations: &tokiopb.OperationUpdate{Announced: []*tokiopb.Operation{{}}, Stats: map[uint64]*tokiopb.OperationStats{5: {}}}},
	}).Read(func(v *session.View) {
		named := v.Group(1).Totals(v.Now)
		if named.Live != 5999 || named.Exited != 1 || named.Time[measure.Idle] != 17999*time.Second || v.Overflow.GetEvents() != 14 ||
			testkit.Group(v.Store, "(not announced)").Census().Live() != 1 || !strings.Contains(v.Notice, "never announced") {
			t.Errorf("%+v; %v; %q", named, v.Overflow, v.Notice)
		}
	})
}

func FuzzTranslate(f *testing.F) {
	messages := captured(f)
	f.Add(messages[0], messages[1])
	f.Fuzz(func(t *testing.T, first, second []byte) {
		translator, s, judge := fromtokio.New("fuzz"), store.New(), warn.NewJudge(warn.DefaultConfig())
		for _, message := range [][]byte{first, second, first} {
			if translator.Translate(message, func(u *pb.Update) error {
				_, err := proto.Marshal(u)
				testkit.Must(t, err)
				return s.Apply(u)
			}) != nil {
				return
			}
			judge.Review(s)
		}
	})
}
