package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

// call runs use on a connection of its own, so that nothing is left open, or
// waiting out a backoff, between two tries.
func (e *endpoint) call(use func(*grpc.ClientConn) error) error {
	security := insecure.NewCredentials()
	if e.secure {
		security = credentials.NewTLS(e.tlsConfig())
	}
	conn, err := grpc.NewClient("passthrough:///"+e.host,
		grpc.WithTransportCredentials(security), grpc.WithPerRPCCredentials(callHeaders{e}),
		grpc.WithConnectParams(grpc.ConnectParams{MinConnectTimeout: connectTimeout}),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return e.dial(ctx) }))
	if err != nil {
		return err
	}
	return cmp.Or(use(conn), conn.Close())
}

// callHeaders are the token and the user's headers. The endpoint decides what is safe to send.
type callHeaders struct{ *endpoint }

func (callHeaders) RequireTransportSecurity() bool { return false }

func (h callHeaders) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	headers := map[string]string{}
	if h.Token != "" && h.isPrivate() {
		headers["authorization"] = "Bearer " + h.Token
	}
	for name, values := range h.Header {
		if name != "Host" {
			headers[strings.ToLower(name)] = strings.Join(values, ", ")
		}
	}
	return headers, nil
}

func (e *endpoint) describe(ctx context.Context) (target *pb.Target, err error) {
	err = e.call(func(conn *grpc.ClientConn) error {
		target, err = pb.NewConsoleServiceClient(conn).Describe(ctx, &pb.DescribeRequest{})
		return err
	})
	return target, err
}

func (e *endpoint) source() *Source {
	return &Source{
		Name: e.name, Live: true, Shared: true,
		Stream: func(ctx context.Context, sink Sink) error {
			connected := false
			err := e.call(func(conn *grpc.ClientConn) error {
				stream, err := pb.NewConsoleServiceClient(conn).Watch(ctx, &pb.WatchRequest{})
				if connected = err == nil; !connected {
					return err
				}
				return drain(stream, sink)
			})
			return explain(e.name, connected, err)
		},
		RawTrace: func(ctx context.Context, w io.Writer) error {
			err := e.call(func(conn *grpc.ClientConn) error {
				stream, err := pb.NewConsoleServiceClient(conn).RawTrace(ctx, &pb.RawTraceRequest{})
				if err != nil {
					return err
				}
				return drain(stream, func(piece *pb.TracePiece) error {
					_, err := w.Write(piece.GetData())
					return err
				})
			})
			if errors.Is(err, io.EOF) {
				return nil
			}
			return explain(e.name, true, err)
		},
		Inspect: func(ctx context.Context, task uint64, sink func(*pb.TaskDetails) error) error {
			return e.call(func(conn *grpc.ClientConn) error {
				stream, err := pb.NewConsoleServiceClient(conn).WatchTask(ctx, &pb.WatchTaskRequest{TaskId: task})
				if err != nil {
					return err
				}
				return drain(stream, sink)
			})
		},
	}
}

func drain[T any](stream grpc.ServerStreamingClient[T], sink func(*T) error) error {
	for {
		msg, err := stream.Recv()
		if err == nil {
			err = sink(msg)
		}
		if err != nil {
			return err
		}
	}
}

// explain puts gRPC's errors in the user's terms.
func explain(name string, connected bool, err error) error {
	failure, fromGRPC := status.FromError(err)
	switch {
	case errors.Is(err, io.EOF), connected && failure.Code() == codes.Unavailable:
		return fmt.Errorf("lost the connection to %s", name)
	case !fromGRPC:
		return err
	case failure.Code() == codes.Unavailable:
		return fmt.Errorf("cannot connect to %s; check that the program is running and listens there (%s)", name, failure.Message())
	case failure.Code() == codes.Unimplemented:
		return fmt.Errorf("%s is a gRPC server with neither goconsole's service nor tokio-console's; call instrument.Register on it", name)
	default:
		return fmt.Errorf("%s: %s", name, failure.Message())
	}
}
