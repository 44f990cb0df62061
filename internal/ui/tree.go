package ui

import (
	"cmp"
	"iter"
	"slices"

	"github.com/goconsole/goconsole/internal/store"
)

// branch is the members of a group that one parent group started.
type branch struct {
	group         *store.Group
	parent        uint32
	live, spawned int64
	// stack is where most of them were started.
	stack  uint32
	indent string
}

// branches files every group under each of its parents. Members whose start was
// not seen, or whose parent is hidden, go under group 0.
func branches(v *view) map[uint32][]*branch {
	children := map[uint32][]*branch{}
	for i := range v.Groups {
		g := &v.Groups[i]
		if !v.lists(g) || !g.IsUsed() {
			continue
		}
		root := &branch{group: g, live: g.Census().Live()}
		byParent := map[uint32]*branch{0: root}
		for _, origin := range g.Stats.GetOrigins() {
			parent := origin.GetParentGroup()
			if !v.lists(v.Group(parent)) || !v.Group(parent).IsUsed() {
				parent = 0
			}
			if byParent[parent] == nil {
				byParent[parent] = &branch{group: g, parent: parent}
			}
			b := byParent[parent]
			if origin.GetSpawned() > b.spawned {
				b.stack = origin.GetStack()
			}
			root.live -= origin.GetLive()
			b.live, b.spawned = b.live+origin.GetLive(), b.spawned+origin.GetSpawned()
		}
		for parent, b := range byParent {
			if parent != 0 || b.live > 0 || b.spawned > 0 || len(byParent) == 1 {
				children[parent] = append(children[parent], b)
			}
		}
	}
	return children
}

// treeRows lists a group's children only where it first appears, which also ends cycles.
func treeRows(v *view) iter.Seq2[uint64, *branch] {
	children := branches(v)
	var rows []*branch
	var walk func(parent uint32, indent string, top bool)
	walk = func(parent uint32, indent string, top bool) {
		list := children[parent]
		delete(children, parent)
		slices.SortStableFunc(list, func(a, b *branch) int { return cmp.Compare(a.group.GetName(), b.group.GetName()) })
		for i, b := range list {
			own, below := "├ ", "│ "
			if top {
				own, below = "", ""
			} else if i == len(list)-1 {
				own, below = "└ ", "  "
			}
			b.indent, rows = indent+own, append(rows, b)
			walk(b.group.ID, indent+below, false)
		}
	}
	for id := range uint32(len(v.Groups)) {
		walk(id, "", true) // after group 0, only cycles with no root are left
	}
	return func(yield func(uint64, *branch) bool) {
		for _, b := range rows {
			if !yield(uint64(b.parent)<<32|uint64(b.group.ID), b) {
				return
			}
		}
	}
}

func treePage() page {
	id := func(b *branch) uint32 { return b.group.ID }
	name := nameColumn(id)
	name.width, name.cell = 36, func(v *view, b *branch, _ int) line { return styled(b.indent, dim).join(v.name(b.group.ID)) }
	return &table[*branch]{
		name: "Spawn tree", empty: "No tasks have been seen.", source: treeRows, sortBy: -1,
		target: func(_ *view, b *branch) page { return groupTasksPage(b.group) },
		about: func(v *view, b *branch) subject {
			return subject{group: b.group.ID, frame: v.Stack(b.stack).Location(), text: v.Stack(b.stack).Lines()}
		},
		columns: []column[*branch]{
			name,
			kindColumn(id, 2),
			{name: "live", width: 5, number: func(_ *view, b *branch) float64 { return float64(b.live) }},
			{name: "spawned", number: func(_ *view, b *branch) float64 { return float64(b.spawned) }},
			{name: "started-at", width: 22, grow: 1, rank: 1, text: func(v *view, b *branch) string {
				if b.spawned == 0 {
					return "(not seen)"
				}
				return v.place(v.Stack(b.stack).Location())
			}},
			warnColumn(id, 3),
		},
	}
}
