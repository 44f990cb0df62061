package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
)

// Access says who may connect over TCP.
type Access struct {
	TLS   *tls.Config
	Token string
}

// allowsRemote returns why a listener beyond loopback would be unsafe, or nil.
func (a Access) allowsRemote() error {
	switch {
	case a.TLS == nil:
		return errors.New("beyond loopback it needs TLS (GOCONSOLE_TLS_CERT and GOCONSOLE_TLS_KEY), and a token or client certificates")
	case a.Token != "":
		return nil
	case a.TLS.ClientAuth != tls.RequireAndVerifyClientCert || a.TLS.GetConfigForClient != nil:
		return errors.New("beyond loopback it needs a token (GOCONSOLE_TOKEN) or client certificates (GOCONSOLE_TLS_CLIENT_CA) as well as TLS")
	case a.TLS.ClientCAs == nil:
		return errors.New("with no ClientCAs, any certificate from a public authority would get in")
	default:
		return nil
	}
}

func (a Access) options() (options []grpc.ServerOption) {
	if a.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(a.TLS)))
	}
	if a.Token == "" {
		return options
	}
	// Comparing digests hides the token's length too. A tap runs before a call
	// has a goroutine or a body, and covers every service on the server.
	want := sha256.Sum256([]byte("Bearer " + a.Token))
	return append(options, grpc.InTapHandle(func(ctx context.Context, _ *tap.Info) (context.Context, error) {
		given := metadata.ValueFromIncomingContext(ctx, "authorization")
		if len(given) != 1 {
			return ctx, status.Error(codes.Unauthenticated, "it needs a token: set GOCONSOLE_TOKEN, or use --token-file")
		}
		if got := sha256.Sum256([]byte(given[0])); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			return ctx, status.Error(codes.Unauthenticated, "the token is wrong")
		}
		return ctx, nil
	}))
}
