package instrument_test

import (
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goconsole/goconsole/instrument"
	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/socket"
	"github.com/goconsole/goconsole/internal/testkit"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func start(t *testing.T, options ...instrument.Option) *instrument.Server {
	t.Helper()
	server, err := instrument.Start(options...)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, server.Close()) })
	return server
}

func TestLinksNothingHeavy(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", ".", "./auto").Output()
	testkit.Must(t, err)
	if !strings.Contains(string(output), "google.golang.org/grpc\n") {
		t.Fatalf("this is not the list of dependencies:\n%s", output)
	}
	for pkg := range strings.Lines(string(output)) {
		for _, banned := range []string{"tview", "tcell", "opentelemetry", "cobra", "x/exp"} {
			if strings.Contains(pkg, banned) {
				t.Errorf("instrument links %s", pkg)
			}
		}
	}
}

func TestListensOnlyOnAPrivateSocket(t *testing.T) {
	server := start(t)
	path := socket.Path(os.Getpid())
	if addrs := server.Addrs(); len(addrs) != 1 || addrs[0].String() != path {
		t.Fatalf("listening on %v", addrs)
	}
	info, err := os.Stat(filepath.Dir(path))
	testkit.Must(t, err)
	if info.Mode().Perm() != 0o700 {
		t.Errorf("the directory has mode %v", info.Mode())
	}
	testkit.Must(t, server.Close())
	if _, err := os.Stat(path); err == nil {
		t.Error("the socket outlived Close")
	}
}

func TestTCPIsForLoopbackOnly(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "localhost:0", ":0"} {
		t.Setenv("GOCONSOLE_BIND", address)
		addr, _ := start(t).Addrs()[1].(*net.TCPAddr)
		if !addr.IP.IsLoopback() {
			t.Fatalf("%s became %v", address, addr)
		}
		viewer := testkit.Watch(t, addr.String())
		viewer.Observe(1)
		viewer.Close()
	}
	for address, says := range map[string]string{"0.0.0.0:0": "TLS", "[::]:0": "TLS", "6669": "host:port"} {
		server, err := instrument.Start(instrument.WithAddress(address))
		if err == nil || !strings.Contains(err.Error(), says) || len(server.Addrs()) != 1 {
			t.Errorf("%s: listening on %v, with error %v", address, server.Addrs(), err)
		}
		testkit.Must(t, server.Close())
	}
}

func TestOnTheApplicationsOwnServer(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	server := grpc.NewServer(grpc.WaitForHandlers(true))
	testkit.Must(t, instrument.Register(server))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	testkit.Watch(t, listener.Addr().String()).Until(func(v *session.View) error {
		return testkit.Expect(testkit.Group(v.Store, "instrument_test."+t.Name()).IsApp(), "this test is not among the tasks")
	})
}

func TestReflection(t *testing.T) {
	conn, err := grpc.NewClient("unix://"+start(t).Addrs()[0].String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	testkit.Must(t, err)
	defer func() { testkit.Must(t, conn.Close()) }()
	stream, err := reflection.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	testkit.Must(t, err)
	testkit.Must(t, stream.Send(&reflection.ServerReflectionRequest{MessageRequest: &reflection.ServerReflectionRequest_ListServices{}}))
	response, err := stream.Recv()
	testkit.Must(t, err)
	if !slices.ContainsFunc(response.GetListServicesResponse().GetService(), func(s *reflection.ServiceResponse) bool {
		return s.GetName() == "goconsole.v1.ConsoleService"
	}) {
		t.Error(response)
	}
}

func TestAnUnusableDirectoryDoesNotStopTheHost(t *testing.T) {
	file := testkit.Write(t, "not-a-directory", nil)
	subject := testkit.Start(t, fmt.Sprint(socket.DirVariable, "=", file), testkit.Instrumented(t))
	if printed := subject.Output(); printed != "running []\n" {
		t.Errorf("the host printed %q", printed)
	}
	if err := subject.Ask("start-error"); !strings.Contains(err, socket.DirVariable) {
		t.Errorf("the error is %q", err)
	}
}

func TestTLSAndATokenAsOptions(t *testing.T) {
	cert, key := testkit.Identity(t)
	pair, err := tls.LoadX509KeyPair(cert, key)
	testkit.Must(t, err)
	token := testkit.Write(t, "token", []byte("open-sesame\n"))
	server := start(t, instrument.WithAddress("127.0.0.1:0"), instrument.WithTLS(&tls.Config{Certificates: []tls.Certificate{pair}}), instrument.WithTokenFile(token))
	report := []string{testkit.Console(t), "report", "--json", "--for", "10ms", "--ca", cert, server.Addrs()[1].String()}
	testkit.Run(t, report...).Refused(t, "needs a token")
	testkit.Run(t, append(report, "--token-file", token)...).Report(t, 0)
}
