package fold

import (
	"strings"
)

const grpcTransport = "google.golang.org/grpc/internal/transport."

// claim marks t as goconsole's own for good.
func (f *Fold) claim(t *task, own *group) {
	f.move(t, own)
	t.flags |= pinned
	if t.lineage == nil && strings.HasPrefix(own.identity, grpcTransport) {
		f.groups.ownWriters = append(f.groups.ownWriters, t.id)
	}
}

// claimKeepalives finds the one goroutine of a viewer's connection that never
// runs our code, and is older than the trace. gRPC starts it just after the
// writer, so it is the keepalive with the next id.
func (f *Fold) claimKeepalives() {
	for _, writer := range f.groups.ownWriters {
		var next *task
		for _, t := range f.tasks.From(1) {
			// Ids below the writer's wrap around, and so come last.
			if t.id != 0 && t.lineage == nil && !t.has(pinned) && t.group.identity == grpcTransport+"(*http2Server).keepalive" &&
				(next == nil || t.id-writer < next.id-writer) {
				next = t
			}
		}
		if next != nil {
			f.move(next, f.groups.own(next.group))
			next.flags |= pinned
		}
	}
	f.groups.ownWriters = nil
}
