package symbol_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/goconsole/goconsole/internal/symbol"
)

func TestShort(t *testing.T) {
	for function, want := range map[string]string{
		"github.com/nats-io/nats%2ego.(*Conn).flusher":       "nats.go.(*Conn).flusher",
		"github.com/panjf2000/ants/v2.(*goWorker).run.func1": "ants.(*goWorker).run.func1",
		"gopkg.in/yaml%2ev3.parse":                           "yaml.v3.parse",
		"example.com/x.Map[...].Range":                       "x.Map[...].Range",
		"main.main":                                          "main.main",
		"_cgoexp_1234_callback":                              "_cgoexp_1234_callback",
	} {
		if got := symbol.Short(function); got != want {
			t.Errorf("%s became %s", function, got)
		}
	}
}

func TestTheWholeStandardLibraryIsKnown(t *testing.T) {
	output, err := exec.Command("go", "list", "std").Output()
	if err != nil || len(output) == 0 {
		t.Fatal(err)
	}
	for pkg := range strings.FieldsSeq(string(output)) {
		if code := symbol.NewFrame(pkg+".F", "f.go", 1).Code; code > symbol.Standard {
			t.Errorf("%s is taken for someone's own code", pkg)
		}
	}
}

func TestAGoroutineThatPassesThroughOurCodeIsNotOurs(t *testing.T) {
	// Frames go from the innermost, and @ is this module.
	for frames, want := range map[string]bool{
		"@internal/server.New @instrument.Start @instrument/auto.init runtime.doInit1":                false,
		"@internal/export.spanQueue.OnEnd net/http.(*conn).serve":                                     false,
		"@internal/export.(*Exporter).Produce @internal/export.(*Histograms).Produce net/http.Handle": false,
		"@internal/server.(*Service).Close main.main":                                                 false,
		"@internal/export.spanQueue.OnEnd @instrument/otelexport.(*Exporter).run":                     true,
		"@internal/server.(*Service).Watch @proto/goconsole/v1._Console_Watch_Handler":                true,
	} {
		var stack symbol.Stack
		for function := range strings.FieldsSeq(strings.ReplaceAll(frames, "@", "github.com/goconsole/goconsole/")) {
			stack = append(stack, new(symbol.NewFrame(function, "f.go", 1)))
		}
		if stack.IsOwn() != want {
			t.Errorf("%s is ours: %v", frames, !want)
		}
	}
}

func TestLocation(t *testing.T) {
	var stack symbol.Stack
	for _, f := range [][2]string{
		{"runtime.chanrecv1", "/go/src/runtime/chan.go"},
		{"net/http.(*Transport).getConn", "/go/src/net/http/transport.go"},
		{"github.com/lib/client.Do", "/mod/github.com/lib/client@v1.2.3/client.go"},
		{"myapp/orders.Place", "/src/myapp/orders/place.go"},
	} {
		stack = append(stack, new(symbol.NewFrame(f[0], f[1], 7)))
	}
	got := []string{stack.AppLocation().Place(), stack.Location().Place(), stack[:2].Location().Place(), stack[:1].Location().Place(), stack[:0].Location().Place()}
	if joined := strings.Join(got, " "); joined != "place.go:7 client.go:7 transport.go:7 chan.go:7 " {
		t.Error(joined)
	}
}
