package warn

import "github.com/goconsole/goconsole/internal/format"

func largeFuture(p *pass) {
	if !p.Target.GetTokio() {
		return
	}
	for g := range p.groups() {
		if size := g.Stats.GetFutureBytes(); size >= p.config.Thresholds.LargeFuture.Bytes.N && g.Census().Live() > 0 {
			p.raise(g, Warning{Message: "task's future is large", Evidence: "it takes " + format.Bytes(size)})
		}
	}
}

func autoBoxedFuture(p *pass) {
	if !p.Target.GetTokio() {
		return
	}
	for g := range p.groups() {
		if size := g.Stats.GetBoxedFutureBytes(); size > 0 && g.Census().Live() > 0 {
			p.raise(g, Warning{Message: "task's future was so large that tokio boxed it", Evidence: "it takes " + format.Bytes(size)})
		}
	}
}
