package warn

import (
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func episodeLength(e *pb.Episode) string {
	return format.AtLeast(e.GetPartial(), format.Duration(time.Duration(e.GetLengthNs())))
}

func longestWait(p *pass, site *store.Site) string {
	return format.AtLeast(time.Duration(site.Stats.GetOldestSinceNs()) <= p.Resumed, format.Duration(site.Longest(p.Now)))
}

func mostlyAt(stack symbol.Stack) string { return placed(", mostly at ", stack) }

// placed writes the location of a stack after some words, or nothing if it has none.
func placed(words string, stack symbol.Stack) string {
	if place := stack.Location().Place(); place != "" {
		return words + place
	}
	return ""
}

// counted is for a run that may have lost some of its episodes to a cap.
func counted(run []*pb.Episode, noun string) string {
	return format.AtLeast(len(run) == maxRemembered, format.Plural(int64(len(run)), noun))
}

// blame names a group and its line.
func blame(p *pass, group uint32, did string, stack symbol.Stack) string {
	name := p.Group(group).GetName()
	if at := stack.Location(); at != nil && at.Code >= symbol.Library && symbol.Short(at.Function) != name {
		did += " in " + symbol.Short(at.Function)
	}
	return name + " " + did + placed(" at ", stack)
}
