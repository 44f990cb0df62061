package fold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

const (
	maxCachedLineages = 1 << 13
	// maxOrigins is per group. Further ones are counted together, with no stack.
	maxOrigins = 8
)

// lineage is what tasks that were started in the same way have in common.
type lineage struct {
	lineageKey
	// group is where such a task starts out.
	group *group
}

type lineageKey struct {
	originKey
	entry *stack
}

type originKey struct {
	parent *group
	// app is spawn if that passes through the application, or else the parent's.
	spawn, app *stack
}

type origin struct {
	originKey
	live, departed int64
}

func (f *Fold) lineage(parent *task, spawn, entry *stack) *lineage {
	key := lineageKey{originKey{parent: parent.waitsAs, spawn: spawn}, entry}
	if spawn.hasApp {
		key.app = spawn
	} else if parent.lineage != nil {
		key.app = parent.lineage.app
	}
	if line := spawn.lineage; line != nil && line.lineageKey == key {
		return line
	}
	line := f.groups.lineages[key]
	if line == nil {
		if len(f.groups.lineages) >= maxCachedLineages {
			clear(f.groups.lineages)
		}
		line = &lineage{key, f.firstGroup(key)}
		f.groups.lineages[key] = line
	}
	spawn.lineage = line
	return line
}

func (f *Fold) firstGroup(key lineageKey) *group {
	g := key.entry.group
	switch {
	case g == nil:
		return f.groups.unknown
	case key.parent != nil && key.parent.owner == pb.Owner_OWNER_GOCONSOLE:
		return f.groups.own(g)
	case !key.entry.inLauncher:
		return g
	}
	// The trace does not say what a launcher was handed. Until the task shows a
	// stack, which a short one never does, the line that launched it tells it apart.
	frames, _ := f.stacks.expand(key.spawn)
	i := slices.IndexFunc(frames, func(fr *frame) bool {
		return fr.role != knownLauncher && (fr != frames[0] || key.entry.location.Code == symbol.Goconsole)
	})
	if i < 0 {
		return g
	}
	caller, launcher := frames[i], "instrument"
	if i > 0 {
		launcher = symbol.Short(frames[i-1].Function)
	}
	name := fmt.Sprintf("%s:%d via %s", symbol.Short(caller.Function), caller.Line,
		strings.NewReplacer("(*", "", ")", "").Replace(launcher))
	g = f.groups.get(groupKey{identity: name, kind: g.kind}, name, caller.id)
	g.vague = true
	return g
}

// origin returns the counts for members of g with the given lineage.
func (g *group) origin(line *lineage) *origin {
	for i := range g.origins {
		if g.origins[i].originKey == line.originKey {
			return &g.origins[i]
		}
	}
	switch {
	case len(g.origins) < maxOrigins:
		g.origins = append(g.origins, origin{originKey: line.originKey})
	case len(g.origins) == maxOrigins:
		g.origins = append(g.origins, origin{})
	}
	return &g.origins[len(g.origins)-1]
}
