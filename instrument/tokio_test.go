package instrument_test

import (
	"testing"

	"github.com/goconsole/goconsole/internal/socket"
	"github.com/goconsole/goconsole/internal/testkit"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

func dial(t testing.TB, target string) *grpc.ClientConn {
	conn, err := grpc.NewClient(target, grpc.WithTransportCredentials(insecure.NewCredentials()))
	testkit.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// The peers module drives the stock client itself. This holds to what would crash it, or make it drop a task.
func TestTokioConsolesRules(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t), "parked=20000", "http-gentle", "tiny-sleep")
	stream, err := tokiopb.NewInstrumentClient(dial(t, "unix://"+socket.Path(subject.Process.Pid))).WatchUpdates(t.Context(), &tokiopb.Nothing{})
	testkit.Must(t, err)
	live, dropped := map[uint64]bool{}, 0
	for len(live) < 20000 || dropped == 0 {
		u, err := stream.Recv() // whose limit is 4 MiB, as that client's is
		testkit.Must(t, err)
		for _, task := range u.GetTasks().GetAnnounced() {
			if live[task.GetId().GetId()] = true; u.GetTasks().GetStats()[task.GetId().GetId()] == nil || u.GetNow() == nil {
				t.Fatalf("%v came without its stats, or without the time", task)
			}
		}
		for id, stats := range u.GetTasks().GetStats() {
			if !live[id] || stats.GetCreated() == nil || stats.GetPolls() == nil || stats.GetWakerClones() == 0 || stats.GetPolls().GetBusy().AsDuration() < 0 {
				t.Fatalf("task %d, announced %v: %v", id, live[id], stats)
			}
			if stats.GetDropped() != nil {
				dropped++
			}
		}
		if len(live) >= 20000 {
			subject.Ask("mend") // ends a task that the client knows
		}
	}
}

func TestTokiosServiceIsBehindTheSameToken(t *testing.T) {
	address := "127.0.0.1:" + testkit.FreePort(t)
	testkit.Start(t, "GOCONSOLE_BIND="+address, "GOCONSOLE_TOKEN=secret", testkit.Instrumented(t))
	if _, err := tokiopb.NewInstrumentClient(dial(t, address)).Pause(t.Context(), &tokiopb.Nothing{}); status.Code(err) != codes.Unauthenticated {
		t.Error(err)
	}
}
