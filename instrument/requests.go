package instrument

import (
	"cmp"
	"context"
	"net/http"
	"runtime/trace"

	"github.com/goconsole/goconsole/internal/annotate"
	"google.golang.org/grpc"
)

// The closures here are kept from being inlined, which would name them for the
// caller, and so pass them off as the application's code.

// noRoute names the requests that matched no pattern, since a URL could be anything.
const noRoute = "(no route)"

// Middleware makes each request a job, named by its route pattern.
//
// Wrap the [http.ServeMux] itself, or the handlers given to it. With anything
// between the two, a request is "(no route)" until it ends, and then takes the
// pattern that the router left in [http.Request.Pattern].
//
//go:noinline
func (e Executor) Middleware(next http.Handler) http.Handler {
	if next == nil {
		next = http.DefaultServeMux
	}
	mux, _ := next.(*http.ServeMux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pattern := r.Pattern
		if mux != nil && trace.IsEnabled() && r.Method != http.MethodConnect {
			_, pattern = mux.Handler(r)
		}
		_ = annotate.RunNow(e.route(r, pattern), func() error {
			next.ServeHTTP(w, r)
			if r.Pattern != pattern && r.Pattern != "" && trace.IsEnabled() {
				annotate.Rename(e.route(r, r.Pattern))
			}
			return r.Context().Err()
		})
	})
}

func (e Executor) route(r *http.Request, pattern string) annotate.Label {
	// When ServeMux redirects a CONNECT, it gives the path as the pattern.
	if r.Method == http.MethodConnect {
		pattern = http.MethodConnect
	}
	return e.label(cmp.Or(pattern, noRoute), nil)
}

// UnaryInterceptor makes each call a job, named by its method. Pass it to [grpc.ChainUnaryInterceptor].
//
//go:noinline
func (e Executor) UnaryInterceptor() grpc.UnaryServerInterceptor {
	return func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (response any, err error) {
		err = annotate.RunNow(e.label(info.FullMethod, nil), func() error {
			response, err = handler(ctx, request)
			return err
		})
		return response, err
	}
}

// StreamInterceptor makes each stream a job, named by its method. Pass it to [grpc.ChainStreamInterceptor].
//
//go:noinline
func (e Executor) StreamInterceptor() grpc.StreamServerInterceptor {
	return func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
		method := info.FullMethod
		if service == nil {
			method = noRoute // grpc.UnknownServiceHandler takes whatever name a client sends
		}
		return annotate.RunNow(e.label(method, nil), func() error { return handler(service, stream) })
	}
}
