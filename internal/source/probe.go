package source

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// probe finds out what listens at an endpoint, without tracing it.
func probe(ctx context.Context, e *endpoint) (*Source, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*connectTimeout)
	defer cancel()
	if !e.secure && !e.schemeGiven && e.checkPrivacy() != nil {
		e.secure = true // credentials may only go that way
	}
	if err := e.checkPrivacy(); err != nil {
		return nil, err
	}
	if err := e.checkConnection(ctx); err != nil {
		return nil, err
	}
	src, err := e.identify(ctx)
	if err == nil || e.secure || status.Code(err) == codes.Unauthenticated {
		return src, plainly(e.name, err)
	}
	secure := *e
	secure.secure = true
	switch tlsErr := secure.checkConnection(ctx); {
	case errors.Is(tlsErr, errNotTLS):
		return nil, err
	case e.schemeGiven:
		return nil, fmt.Errorf("%s speaks TLS; use https://", e.name)
	case tlsErr != nil:
		return nil, tlsErr
	default:
		return probe(ctx, &secure)
	}
}

func plainly(name string, err error) error {
	if err == nil {
		return nil
	}
	return explain(name, false, err)
}

var errNotTLS = errors.New("does not speak TLS")

// checkConnection gives the errors that are the same for every protocol.
func (e *endpoint) checkConnection(ctx context.Context) error {
	conn, err := e.dial(ctx)
	if err != nil {
		if failure, ok := errors.AsType[*net.OpError](err); ok {
			err = failure.Err
		}
		return fmt.Errorf("cannot connect to %s (%w); check that the program is running and listens there", e.address, err)
	}
	defer func() { _ = conn.Close() }() // nothing was sent that could be lost
	if !e.secure {
		return nil
	}
	config, askedForCertificate := e.tlsConfig(), false
	if config.NextProtos = []string{"h2", "http/1.1"}; len(config.Certificates) == 0 {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			askedForCertificate = true
			return new(tls.Certificate), nil
		}
	}
	client := tls.Client(conn, config)
	_ = conn.SetDeadline(time.Now().Add(connectTimeout / 2))
	if err = client.HandshakeContext(ctx); err == nil && (askedForCertificate || len(config.Certificates) > 0) {
		// In TLS 1.3, a server's verdict on the client comes after the handshake.
		_ = conn.SetDeadline(time.Now().Add(300 * time.Millisecond))
		if _, readErr := client.Read(make([]byte, 1)); isAlert(readErr) {
			err = readErr
		}
	}
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("%s: %w; give its authority with --ca, or its name with --server-name", e.address, err)
	case isAlert(err) && askedForCertificate:
		return fmt.Errorf("%s needs a client certificate; use --cert and --key", e.address)
	case isAlert(err):
		return fmt.Errorf("%s refused the connection: %w", e.address, err)
	default:
		return fmt.Errorf("%s %w; use http://", e.address, errNotTLS)
	}
}

func isAlert(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "remote error"
}

// identify tries each protocol in turn. A server may have several, as etcd has gRPC and pprof.
func (e *endpoint) identify(ctx context.Context) (*Source, error) {
	var grpcErr error
	if !e.pathGiven {
		quick, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		if _, grpcErr = e.describe(quick); grpcErr == nil {
			return e.source(), nil
		}
		if status.Code(grpcErr) == codes.Unimplemented && e.speaksTokio(quick) {
			return e.tokioSource(), nil
		}
	}
	src, err := e.pprofSource(ctx)
	if code := status.Code(grpcErr); errors.Is(err, errNotHTTP) && (code == codes.Unauthenticated || code == codes.Unimplemented || code == codes.PermissionDenied) {
		return nil, grpcErr
	}
	return src, err
}
