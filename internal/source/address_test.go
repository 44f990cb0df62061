package source

import (
	"net/http"
	"strings"
	"testing"
)

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"localhost:6060":                         "localhost:6060/debug/pprof/",
		":6060":                                  "localhost:6060/debug/pprof/",
		"0.0.0.0:6060":                           "localhost:6060/debug/pprof/",
		"[::]:6060":                              "localhost:6060/debug/pprof/",
		"[::1]:6060/debug/pprof":                 "[::1]:6060/debug/pprof/",
		"HTTP://127.0.0.1:6060/":                 "127.0.0.1:6060/debug/pprof/",
		"https://api.example":                    "api.example:443/debug/pprof/",
		"api.example/debug/pprof/":               "api.example:80/debug/pprof/",
		"http://h:1/debug/pprof/trace?seconds=5": "h:1/debug/pprof/",
		"http://h:1/admin/debug/pprof/goroutine?debug=2#x": "h:1/admin/debug/pprof/",
		"http://h:1/admin":                "h:1/admin/debug/pprof/",
		"http://h:1/internal/pprof":       "h:1/internal/pprof/",
		"http://h:1/internal/pprof/trace": "h:1/internal/pprof/",
		"http://h:1/profiling/trace":      "h:1/profiling/",
		"unix:///run/app.sock":            "/run/app.sock/debug/pprof/",
	} {
		if e, err := parseAddress(typed, Options{}); err != nil || e.address+e.pprof.Path != want {
			t.Errorf("%s: %+v, %v", typed, e, err)
		}
	}
	for _, typed := range []string{"::1:6060", "ftp://h:1", "http://user:hunter2@h:port"} {
		if _, err := parseAddress(typed, Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", typed, err)
		}
	}
}

// Nothing here connects: these are the decisions made before any byte is sent.
func TestSecretsStayOffTheWire(t *testing.T) {
	for typed, private := range map[string]bool{
		"127.0.0.1:1": true, "localhost:1": true, "[::1]:1": true, "https://db.example:1": true,
		"http://db.example:1": false, "http://192.0.2.1:1": false, "localhost.example:1": false,
	} {
		e, err := parseAddress(typed, Options{Token: "hunter2"})
		if err != nil {
			t.Fatal(err)
		}
		if sent, _ := (callHeaders{e}).GetRequestMetadata(t.Context()); (sent["authorization"] != "") != private {
			t.Errorf("%s is sent %v", typed, sent)
		}
		if e.Header = (http.Header{"X-Api-Key": {"hunter2"}}); (e.checkPrivacy() == nil) != private {
			t.Errorf("%s: %v", typed, e.checkPrivacy())
		}
	}
	e, _ := parseAddress("http://me:hunter2@db.example:1/debug/pprof/?key=hunter2", Options{})
	if strings.Contains(e.name, "hunter2") || e.checkPrivacy() == nil {
		t.Errorf("the name is %s, and the password would be sent", e.name)
	}
}

func FuzzAddress(f *testing.F) {
	f.Add("https://me:pw@[::1]:6060/x/debug/pprof/trace?seconds=1")
	f.Fuzz(func(t *testing.T, typed string) {
		if e, err := parseAddress(typed, Options{}); err == nil && !strings.HasSuffix(e.pprof.Path, "/") {
			t.Errorf("the path is %q", e.pprof.Path)
		}
	})
}
