package symbol

import (
	"regexp"
	"slices"
	"strings"
)

// launchers are prefixes of well-known functions that only run another.
var launchers = []string{
	"runtime.main", "runtime.doInit", "runtime.goexit", "runtime.corostart", "runtime.cgocallback", "_cgoexp_",
	"runtime/pprof.Do", "runtime/trace.WithRegion",
	"iter.Pull",
	"sync.(*WaitGroup).Go",
	"testing.tRunner",
	"golang.org/x/sync/errgroup.",
	"github.com/panjf2000/ants",
	"github.com/sourcegraph/conc",
	"k8s.io/apimachinery/pkg/util/wait.(*Group).Start",
	ownModule + "instrument.", annotatePackage,
}

// Launches reports whether f is in a well-known function that only runs another.
func (f *Frame) Launches() bool {
	return hasAnyPrefix(f.Function, launchers) && !strings.HasSuffix(f.File, "_test.go") ||
		f.Code >= Library && launcherNames.MatchString(Method(Outer(f.Function)))
}

// launcherNames are what programs call such helpers of their own.
var launcherNames = regexp.MustCompile(`(?i)^((start|run|launch|spawn|new|safe)goroutine|(safe)?go(safe|attach)?)$`)

var closureSuffix = regexp.MustCompile(`(\.func\d+|\.\d+|\.gowrap\d+|\.deferwrap\d+|-range\d+)+$`)

// Outer returns the named function that a closure is written in, or the
// function itself.
func Outer(function string) string { return closureSuffix.ReplaceAllString(function, "") }

// IsClosure reports whether function is a function literal.
func IsClosure(function string) bool { return closureSuffix.MatchString(function) }

// Method returns a function's name without its package or receiver.
func Method(function string) string {
	return function[strings.LastIndexByte(function, '.')+1:]
}

// IsPlumbing reports whether f is the runtime, or a standard function that
// says how a goroutine waits and not why.
func (f *Frame) IsPlumbing() bool {
	pkg := Package(f.Function)
	return f.Code == Runtime || strings.HasPrefix(pkg, "internal/") || plumbing[pkg]
}

var plumbing = setOf("bufio io net sync syscall time")

// ownPackages are those that goconsole's own goroutines run.
var ownPackages = []string{
	ownModule + "internal/server.", ownModule + "internal/tracer.", ownModule + "internal/feed.",
	ownModule + "internal/totokio.", ownModule + "internal/export.", ownModule + "instrument/otelexport.(*Exporter)",
}

// entrances are where the program's goroutines come into those packages. There may be no frame of the
// application outside them: main has none while it initialises packages, and nor has a library's middleware.
var entrances = []string{
	ownModule + "instrument/auto.", ownModule + "instrument.Start", ownModule + "instrument.Register", ownModule + "instrument.(*Server).",
	ownModule + "instrument/otelexport.Start", ownModule + "instrument/otelexport.(*Exporter).Shutdown",
	ownModule + "internal/export.spanQueue.", ownModule + "internal/export.(*Histograms).", ownModule + "internal/export.(*Exporter).registerMetrics.",
}

// IsOwn reports whether s is the stack of one of goconsole's own goroutines.
func (s Stack) IsOwn() bool {
	for _, f := range slices.Backward(s) {
		switch {
		case f.Code != Goconsole:
		case hasAnyPrefix(f.Function, entrances):
			return false
		case hasAnyPrefix(f.Function, ownPackages), strings.Contains(f.Function, ".goconsoleAdvance"):
			return s.innermost(Application) == nil
		}
	}
	return false
}

// IsPreamble reports whether f, as an innermost frame, only says how the stack came to be taken.
func (f *Frame) IsPreamble() bool {
	return strings.HasPrefix(f.Function, "runtime.gopark") ||
		f.Code == Goconsole && hasAnyPrefix(f.Function, []string{annotatePackage, ownModule + "instrument."})
}

const annotatePackage = ownModule + "internal/annotate."

// Wrapping is what a stack shows of the job or polled task that it is in.
type Wrapping struct {
	// Depth is the number of inner frames that belong to it, and not to its worker.
	Depth            int
	Polled, Blocking bool
}

// Wrapping finds the frames that package annotate runs work through.
func (s Stack) Wrapping() (w Wrapping) {
	for i, f := range s {
		switch function, _ := strings.CutPrefix(f.Function, annotatePackage); {
		case function == "runBlocking":
			w.Blocking = true
		case function == "(*polled).Poll":
			w.Polled = true
			fallthrough
		case function == "runJob", f.Code == Goconsole && w.Depth == i && i > 0:
			w.Depth = i + 1
		}
	}
	return w
}
