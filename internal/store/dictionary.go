package store

import (
	"errors"
	"slices"

	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Limits on what a stream may define. They are well above what any source sends.
const (
	maxDefinedBytes = 256 << 20
	maxGroups       = 1 << 13
	maxSites        = 1 << 14
)

// ErrLimit is returned for a stream that would take too much memory.
var ErrLimit = errors.New("the stream holds more tasks, groups or stacks than the limits allow")

// dictionary holds what a stream defines once. Entry 0 of each list is none.
type dictionary struct {
	strings []string
	frames  []*symbol.Frame
	stacks  []symbol.Stack
	// frameIDs is the frames as they were sent.
	frameIDs []*pb.Frame
	// Groups and sites outlive a snapshot, so these count those defined since the last.
	groups, sites uint32
	bytes         int
}

func (d *dictionary) reset() {
	*d = dictionary{strings: []string{""}, frames: []*symbol.Frame{{}}, stacks: []symbol.Stack{nil}}
}

// entry returns list[id], or the blank first entry.
func entry[T any](list []T, id uint32) *T {
	if int64(id) >= int64(len(list)) {
		id = 0
	}
	return &list[id]
}

// Stack returns the stack with the given id, or nil.
func (s *Store) Stack(id uint32) symbol.Stack { return *entry(s.stacks, id) }

// Group returns the group with the given id, or a blank one.
func (s *Store) Group(id uint32) *Group { return entry(s.Groups, id) }

// Site returns the wait site with the given id, or a blank one.
func (s *Store) Site(id uint32) *Site { return entry(s.Sites, id) }

// maxList is the longest that a list within one task, group or site may be.
const maxList = 64

// withinLimits keeps a message of empty list items, which are large in memory, from being kept.
func withinLimits(u *pb.Update) bool {
	return !slices.ContainsFunc(u.GetTasks(), func(t *pb.Task) bool { return len(t.GetNotes()) > maxList }) &&
		!slices.ContainsFunc(u.GetGroupStats(), func(g *pb.GroupStats) bool { return len(g.GetOrigins()) > maxList }) &&
		!slices.ContainsFunc(u.GetSiteStats(), func(s *pb.SiteStats) bool {
			return len(s.GetWakers()) > maxList || len(s.GetResources()) > maxList ||
				slices.ContainsFunc(s.GetResources(), func(r *pb.Resource) bool { return len(r.GetOperations()) > maxList })
		}) &&
		len(u.GetRuntime().GetProcBusyNs()) <= 1024 && len(u.GetRuntime().GetPauses()) <= 1024
}

func (s *Store) define(u *pb.Update) error {
	for _, text := range u.GetStrings() {
		s.strings = append(s.strings, text)
		s.bytes += len(text) + 16
	}
	for _, f := range u.GetFrames() {
		frame := symbol.NewFrame(*entry(s.strings, f.GetFunction()), *entry(s.strings, f.GetFile()), f.GetLine())
		s.frames = append(s.frames, &frame)
		s.frameIDs = append(s.frameIDs, f)
		s.bytes += 120
	}
	for _, ids := range u.GetStacks() {
		stack := make(symbol.Stack, len(ids.GetFrames()))
		for i, id := range ids.GetFrames() {
			stack[i] = *entry(s.frames, id)
		}
		s.stacks = append(s.stacks, stack)
		s.bytes += 24 + 8*len(stack)
	}
	if !withinLimits(u) || s.bytes > maxDefinedBytes || int(s.groups)+len(u.GetGroups()) > maxGroups || int(s.sites)+len(u.GetSites()) > maxSites {
		return ErrLimit
	}
	for _, def := range u.GetGroups() {
		if s.groups++; int(s.groups) == len(s.Groups) {
			s.Groups = append(s.Groups, Group{ID: s.groups, Group: def})
			s.bytes += len(def.GetName())
		}
	}
	for _, def := range u.GetSites() {
		if s.sites++; int(s.sites) == len(s.Sites) {
			stack := s.Stack(def.GetStack())
			s.Sites = append(s.Sites, Site{defined: def, ID: s.sites, Wait: def.GetWait(), Group: def.GetGroup(), Stack: stack, Location: stack.Location()})
			g := s.Group(def.GetGroup())
			g.Sites = append(g.Sites, s.sites)
		}
	}
	return nil
}
