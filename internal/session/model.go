package session

import (
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/warn"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// model is a target at one moment, with its warnings.
type model struct {
	store *store.Store
	judge *warn.Judge
}

func (m model) clone() model { return model{m.store.Clone(), m.judge.Clone()} }

func (m model) apply(u *pb.Update) (raised []warn.Warning, err error) {
	if err := m.store.Apply(u); err != nil || !m.store.Whole() {
		return nil, err
	}
	return m.judge.Review(m.store), nil
}
