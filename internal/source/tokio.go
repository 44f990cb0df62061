package source

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/goconsole/goconsole/internal/fromtokio"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
)

// maxTokioMessage is large because console-subscriber puts no limit on a change.
const maxTokioMessage = 1 << 30

// speaksTokio asks for the details of no task. Asking for updates would use up
// the announcements that a server with too large a snapshot makes only once.
func (e *endpoint) speaksTokio(ctx context.Context) bool {
	err := e.call(func(conn *grpc.ClientConn) error {
		stream, err := tokiopb.NewInstrumentClient(conn).WatchTaskDetails(ctx, &tokiopb.TaskDetailsRequest{})
		if err == nil {
			_, err = stream.Recv()
		}
		return err
	})
	return status.Code(err) == codes.InvalidArgument || status.Code(err) == codes.NotFound
}

func (e *endpoint) tokioSource() *Source {
	var current atomic.Pointer[fromtokio.Translator]
	current.Store(fromtokio.New(""))
	return &Source{
		Name: e.name, Live: true,
		Stream: func(ctx context.Context, sink Sink) error {
			translator := fromtokio.New("tokio at " + strings.ToValidUTF8(e.name, ""))
			current.Store(translator)
			connected := false
			err := e.call(func(conn *grpc.ClientConn) error {
				stream, err := tokiopb.NewInstrumentClient(conn).WatchUpdates(ctx, &tokiopb.Nothing{},
					grpc.MaxCallRecvMsgSize(maxTokioMessage), grpc.ForceCodecV2(undecoded{}))
				for connected = err == nil; err == nil; {
					var message []byte
					if err = stream.RecvMsg(&message); err == nil {
						err = translator.Translate(message, sink)
					}
				}
				return err
			})
			return explain(e.name, connected, err)
		},
		Inspect: func(ctx context.Context, task uint64, sink func(*pb.TaskDetails) error) error {
			spanID, created, ok := current.Load().Lookup(task)
			if !ok {
				return nil
			}
			return e.call(func(conn *grpc.ClientConn) error {
				stream, err := tokiopb.NewInstrumentClient(conn).WatchTaskDetails(ctx, &tokiopb.TaskDetailsRequest{Id: &tokiopb.Id{Id: spanID}})
				if err != nil {
					return err
				}
				return drain(stream, func(msg *tokiopb.TaskDetails) error { return sink(fromtokio.Details(task, created, msg)) })
			})
		},
	}
}

// undecoded is a codec that sends an empty request, and receives into a []byte.
type undecoded struct{}

func (undecoded) Name() string                         { return "" }
func (undecoded) Marshal(any) (mem.BufferSlice, error) { return nil, nil }

func (undecoded) Unmarshal(data mem.BufferSlice, into any) error {
	if message, ok := into.(*[]byte); ok {
		*message = data.Materialize()
	}
	return nil
}
