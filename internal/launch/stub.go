package launch

import (
	"strings"
	"text/template"
)

// stubVariable tells the stub where to send its trace.
const stubVariable = "GOCONSOLE_STUB"

// stub is added to a program's packages through an overlay. Its names cannot
// clash with theirs, and it is written for any version that a go.mod may name.
//
// It reaches into the runtime for two things that have no public form: a hook
// that runs at os.Exit, and a way to end a generation without a flight recorder.
var stub = template.Must(template.New("").Parse(strings.TrimSpace(`
package {{.Package}}

import (
{{- if .Instrumented}}
	goconsoleauto "github.com/goconsole/goconsole/instrument/auto"
{{- else}}
	goconsolenet "net"
	goconsoleos "os"
	goconsoleruntime "runtime"
	goconsoletrace "runtime/trace"
	goconsolestrconv "strconv"
	goconsoletime "time"
{{- end}}
	_ "unsafe"
)

type goconsoleHook struct {
	run       func()
	onFailure bool
}

//go:linkname goconsoleAtExit internal/runtime/exithook.Add
func goconsoleAtExit(goconsoleHook)

var _ = goconsoleStart()
{{if .Instrumented}}
func goconsoleStart() bool {
	goconsoleAtExit(goconsoleHook{func() { _ = goconsoleauto.Close() }, true})
	return true
}
{{else}}
//go:linkname goconsoleEndGeneration runtime.traceAdvance
func goconsoleEndGeneration(stop bool)

// The first package to get here takes the variable, from the others and from any children.
func goconsoleStart() bool {
	path := goconsoleos.Getenv("` + stubVariable + `")
	if path == "" || goconsoleos.Unsetenv("` + stubVariable + `") != nil {
		return false
	}
	conn, err := goconsolenet.Dial("unix", path)
	if err != nil {
		return false
	}
	hello := goconsolestrconv.Itoa(goconsoleos.Getpid()) + "\t" + goconsoleruntime.Version() + "\t" + {{printf "%q" .Program}} + "\n"
	if _, err = conn.Write([]byte(hello)); err != nil || goconsoletrace.Start(conn) != nil {
		return false
	}
	goconsoleAtExit(goconsoleHook{goconsoletrace.Stop, true})
	goconsoleAdvanceIn(20 * goconsoletime.Millisecond)
	return true
}

// A timer leaves no goroutine for a test's leak check to find.
func goconsoleAdvanceIn(wait goconsoletime.Duration) {
	goconsoletime.AfterFunc(wait, func() {
		if goconsoleruntime.NumGoroutine() < 5000 {
			goconsoleEndGeneration(false)
		}
		goconsoleAdvanceIn(200 * goconsoletime.Millisecond)
	})
}
{{end}}`)))

type stubData struct {
	Package, Program string
	// Instrumented: the program serves gRPC itself, and needs only to be flushed at its exit.
	Instrumented bool
}
