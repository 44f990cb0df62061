// Package testkit builds and runs the real programs that tests watch.
package testkit

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// Module is the import path of the project.
const Module = "github.com/goconsole/goconsole"

// Patience is how long a test waits for a condition. It is no measure of speed:
// it only turns a hang into a failure.
const Patience = 60 * time.Second

var scratch struct {
	dir    string
	builds sync.Map // of func() (string, error)
}

// Main runs a package's tests with a socket directory of their own, and cleans up after.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "gc")
	if err == nil {
		err = os.Setenv("GOCONSOLE_DIR", dir)
	}
	if err != nil {
		panic(err)
	}
	scratch.dir = dir
	defer func() { _ = os.RemoveAll(dir) }()
	m.Run()
}

// Root is the directory of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// Build returns the binary of a package, which is built once with the given flags.
func Build(t testing.TB, pkg string, flags ...string) string {
	t.Helper()
	return BuildWith(t, nil, pkg, flags...)
}

// BuildWith is Build with more environment variables.
func BuildWith(t testing.TB, env []string, pkg string, flags ...string) string {
	t.Helper()
	if scratch.dir == "" {
		t.Fatal("call testkit.Main from TestMain")
	}
	build, _ := scratch.builds.LoadOrStore(fmt.Sprint(env, pkg, flags), sync.OnceValues(func() (string, error) {
		dir, err := os.MkdirTemp(scratch.dir, "bin")
		if err != nil {
			return "", err
		}
		binary := filepath.Join(dir, filepath.Base(pkg))
		cmd := exec.Command("go", append(append([]string{"build", "-ldflags=-s -w", "-o", binary}, flags...), pkg)...)
		cmd.Dir, cmd.Env = Root(), append(os.Environ(), env...)
		if strings.HasPrefix(pkg, Module+"/peers/") {
			cmd.Dir = filepath.Join(Root(), "peers")
		}
		if output, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building %s: %w\n%s", pkg, err, output)
		}
		return binary, nil
	}))
	once, _ := build.(func() (string, error))
	binary, err := once()
	Must(t, err)
	return binary
}

// SubjectPackage is the program of loads and faults.
const SubjectPackage = Module + "/internal/testkit/subject"

// Plain returns the subject without goconsole in it.
func Plain(t testing.TB) string { return Build(t, SubjectPackage) }

// Instrumented returns the subject with the one import.
func Instrumented(t testing.TB) string { return Build(t, SubjectPackage, "-tags=instrumented") }

// Console returns the console.
func Console(t testing.TB) string { return Build(t, Module+"/cmd/console") }

// Demo returns the demo application.
func Demo(t testing.TB) string { return Build(t, Module+"/cmd/demo-app") }

// Trace runs a subject's scenario for a time, and returns the path of its trace.
func Trace(t testing.TB, subject string, span time.Duration, scenario ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), strings.Join(scenario, "+")+".trace")
	args := append([]string{"-trace", path, "-for", span.String()}, scenario...)
	if output, err := exec.Command(subject, args...).CombinedOutput(); err != nil {
		t.Fatalf("tracing %v: %v\n%s", scenario, err, output)
	}
	return path
}

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Read returns a file's contents.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return data
}

// Write makes a file in a temporary directory, and returns its path.
func Write(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Must(t, os.WriteFile(path, data, 0o600))
	return path
}

// Eventually waits for check to return nil, and otherwise fails with its last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(10 * time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting: ", err)
		}
	}
}

// Expect returns an error with the given text unless ok.
func Expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// FreePort returns a loopback port that nothing is listening on.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	_, port, err := net.SplitHostPort(listener.Addr().String())
	Must(t, errors.Join(err, listener.Close()))
	return port
}

// Allocated returns the bytes that this process allocates while do runs.
func Allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

var update = flag.Bool("update", false, "rewrite the golden files")

// Golden compares got with a file, or with -update rewrites that.
func Golden(t testing.TB, path, got string) {
	t.Helper()
	if *update {
		Must(t, os.WriteFile(path, []byte(got), 0o644))
	}
	if want := string(Read(t, path)); got != want {
		t.Errorf("%s differs; if that is meant, run this test with -update. It would be:\n%s", path, got)
	}
}

// Shows returns an error unless a screen matches every pattern, or does not if it starts with "NOT ".
func Shows(screen string, patterns []string) error {
	for _, pattern := range patterns {
		pattern, absent := strings.CutPrefix(pattern, "NOT ")
		if regexp.MustCompile("(?m)"+pattern).MatchString(screen) == absent {
			return fmt.Errorf("%q (to be absent: %v) in:\n%s", pattern, absent, screen)
		}
	}
	return nil
}
