package main_test

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/goconsole/goconsole/internal/secret"
	"github.com/goconsole/goconsole/internal/socket"
	"github.com/goconsole/goconsole/internal/testkit"
)

const token = "correct-horse-battery"

func glance(t *testing.T, target string, flags ...string) testkit.Result {
	t.Helper()
	result := console(t, append([]string{"report", "--json", "--for", "10ms", target}, flags...)...)
	if strings.Contains(result.Stdout+result.Stderr, token) {
		t.Errorf("the token is in %+v", result)
	}
	return result
}

func TestTLSWithAToken(t *testing.T) {
	cert, key := testkit.Identity(t)
	otherCert, _ := testkit.Identity(t)
	address := "127.0.0.1:" + testkit.FreePort(t)
	testkit.Start(t, "GOCONSOLE_BIND="+address, "GOCONSOLE_TLS_CERT="+cert, "GOCONSOLE_TLS_KEY="+key, "GOCONSOLE_TOKEN="+token, testkit.Instrumented(t))
	right := testkit.Write(t, "token", []byte("\uFEFF"+token+"\r\n"))

	glance(t, address, "--ca", cert, "--token-file", right).Report(t, 0)
	glance(t, "https://"+address, "--ca", cert, "--token-file", right).Report(t, 0)
	glance(t, address, "--ca", cert).Refused(t, "needs a token", "GOCONSOLE_TOKEN")
	glance(t, address, "--ca", cert, "--token-file", testkit.Write(t, "wrong", []byte(token+"!"))).Refused(t, "the token is wrong")
	glance(t, address, "--ca", otherCert, "--token-file", right).Refused(t, "unknown authority", "--ca")
	glance(t, address, "--token-file", right).Refused(t, "unknown authority", "--ca")
	glance(t, "http://"+address, "--token-file", right).Refused(t, "use https://")
	glance(t, address, "--token-file", testkit.Write(t, "empty", nil)).Refused(t, "must hold a token")
}

func TestTLSWithClientCertificates(t *testing.T) {
	cert, key := testkit.Identity(t)
	client, clientKey := testkit.Identity(t)
	address := "localhost:" + testkit.FreePort(t)
	testkit.Start(t, "GOCONSOLE_BIND="+address, "GOCONSOLE_TLS_CERT="+cert, "GOCONSOLE_TLS_KEY="+key, "GOCONSOLE_TLS_CLIENT_CA="+client, testkit.Instrumented(t))

	glance(t, address, "--ca", cert, "--cert", client, "--key", clientKey).Report(t, 0)
	glance(t, address, "--ca", cert).Refused(t, "needs a client certificate")
	glance(t, address, "--ca", cert, "--cert", cert, "--key", key).Refused(t, "refused the connection")
}

func TestBeyondLoopbackIsRefusedAndListSaysWhy(t *testing.T) {
	cert, key := testkit.Identity(t)
	for says, env := range map[string][]string{
		"needs TLS":     {"GOCONSOLE_TOKEN=" + token},
		"needs a token": {"GOCONSOLE_TLS_CERT=" + cert, "GOCONSOLE_TLS_KEY=" + key},
	} {
		subject := testkit.Start(t, append(env, "GOCONSOLE_BIND=0.0.0.0:0", testkit.Instrumented(t))...)
		if listed := console(t, "list").Stderr; !strings.Contains(listed, says) || strings.Contains(listed, token) {
			t.Errorf("want %q in %q", says, listed)
		}
		subject.Kill()
	}
}

func TestPprofOverHTTPSUnderAPrefix(t *testing.T) {
	backend := testkit.Start(t, testkit.Plain(t), "pprof").Await(`pprof at (\S+)`)
	proxy := http.StripPrefix("/admin", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: backend}))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != token {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	cert, key := testkit.Identity(t)
	pair, err := secret.Certificate(cert, key)
	testkit.Must(t, err)
	pool, err := secret.Authorities(cert)
	testkit.Must(t, err)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()

	flags := []string{"--ca", cert, "--cert", cert, "--key", key}
	withKey := append([]string{"-H", "X-Key: " + token}, flags...)
	glance(t, server.URL+"/admin/debug/pprof/trace?seconds=3", withKey...).Report(t, 0)
	glance(t, server.URL+"/admin", flags...).Refused(t, "403", "--header")
	glance(t, server.URL+"/elsewhere", withKey...).Refused(t, "is not there")
	glance(t, "https://"+backend).Refused(t, "does not speak TLS")
	glance(t, strings.TrimPrefix(backend, "127.0.0.1")).Report(t, 0)
}

func TestAnOpenSocketDirectoryIsRefused(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t))
	testkit.Must(t, os.Chmod(socket.Dir(), 0o777))
	defer func() { testkit.Must(t, os.Chmod(socket.Dir(), 0o700)) }()
	glance(t, subject.Target).Refused(t, "open to other users")
	if err := testkit.Start(t, testkit.Instrumented(t)).Ask("start-error"); !strings.Contains(err, "chmod 700") {
		t.Error(err)
	}
}

func TestFindsASocketInAnotherDirectory(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	glance(t, testkit.Start(t, "GOCONSOLE_DIR="+filepath.Join(socket.Dir(), "other"), testkit.Instrumented(t)).Target).Report(t, 0)
}
