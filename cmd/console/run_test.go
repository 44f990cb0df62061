package main_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/report"
	"github.com/goconsole/goconsole/internal/socket"
	"github.com/goconsole/goconsole/internal/testkit"
)

// project is someone's module, which has never heard of goconsole.
var project = map[string]string{
	"go.mod": "module example.com/shop\n\ngo 1.18\n",
	"cache/cache.go": `package cache

import "time"

func warmUp(done chan bool) { time.Sleep(time.Millisecond); done <- true }

func init() {
	done := make(chan bool)
	go warmUp(done)
	<-done
}
`,
	"cache/cache_test.go": `package cache

import "testing"

func TestFine(t *testing.T) {}
`,
	"queue/queue_test.go": `package queue_test

import (
	"testing"
	"time"
)

func forget(c chan int) { <-c }

func TestLeaky(t *testing.T) { go forget(nil); time.Sleep(10 * time.Millisecond) }
func TestBroken(t *testing.T) { t.Fail() }
`,
	"main.go": `package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	_ "example.com/shop/cache"
)

var trace, version = "names that the stub must not clash with", "none"

func tick() { time.Sleep(time.Millisecond) }

func main() {
	for i := 0; i < 25; i++ {
		go tick()
	}
	input, _ := io.ReadAll(io.LimitReader(os.Stdin, 5))
	fmt.Println(version, string(input), os.Args[1:])
	time.Sleep(30 * time.Millisecond)
	if os.Args[1] == "wait" {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGTERM)
		fmt.Println("waiting in", os.Getpid())
		fmt.Println("got", <-signals)
	}
	os.Exit(7)
}
`,
}

// enterProject makes the project the current directory, and checks at the end that nothing was added to it.
func enterProject(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range project {
		testkit.Must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		testkit.Must(t, os.WriteFile(name, []byte(text), 0o600))
	}
	t.Cleanup(func() {
		testkit.Must(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && string(testkit.Read(t, path)) != project[path] {
				t.Errorf("%s was written", path)
			}
			return err
		}))
	})
}

func TestRunAnyProgram(t *testing.T) {
	enterProject(t)
	result := testkit.RunIn(t, "", strings.NewReader("hello"), testkit.Console(t), "run", "--json", "-ldflags", "-X main.version=v9", "-trimpath", ".", "-x", "--json")
	r := result.Report(t, 7)
	if !strings.Contains(result.Stderr, "v9 hello [-x --json]") {
		t.Errorf("the program printed %q", result.Stderr)
	}
	if early, late := testkit.Reported(t, r, "cache.warmUp"), testkit.Reported(t, r, "main.tick"); early.Spawned != 1 || late.Spawned != 25 || len(r.Groups) > 4 {
		t.Errorf("%+v", r.Groups)
	}
	testkit.Reported(t, console(t, "run", "--json", "main.go", "now").Report(t, 7), "main.tick")

	if result := console(t, "run", "--json", "./cache"); result.Status != 2 || !strings.Contains(result.Stderr, "not one main package") {
		t.Errorf("%+v", result)
	}
}

func TestRunPassesSignalsOnAndEndsItsChild(t *testing.T) {
	enterProject(t)
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		running := testkit.Spawn(t, testkit.Console(t), "run", "--json", ".", "wait")
		running.Type("hello")
		child, err := strconv.Atoi(running.Await(`waiting in (\d+)`))
		testkit.Must(t, errors.Join(err, running.Process.Signal(sig)))
		if status := running.Wait(); sig == syscall.SIGTERM && (status != 7 || !strings.Contains(running.Output(), "got terminated")) {
			t.Errorf("status %d:\n%.500s", status, running.Output())
		}
		if runtime.GOOS == "linux" || sig != syscall.SIGKILL {
			testkit.Eventually(t, func() error { return testkit.Expect(!socket.Exists(child), "the child outlived the console") })
		}
	}
}

func TestRunAShortProgramThatImportsUs(t *testing.T) {
	r := console(t, "run", "--json", "-tags", "instrumented", testkit.SubjectPackage, "-for", "20ms", "parked=3").Report(t, 0)
	if g := testkit.Reported(t, r, "main.park"); g.Spawned != 3 || r.Observed < 20*time.Millisecond {
		t.Errorf("in %v: %+v", r.Observed, g)
	}
}

func TestTestIsAGate(t *testing.T) {
	enterProject(t)
	r := console(t, "test", "--json", "--fail-on", "any", "./...", "-skip", "Broken").Report(t, 1)
	if len(r.Warnings) != 1 || r.Warnings[0].Name != "queue_test.forget" || r.Warnings[0].Program != "example.com/shop/queue" ||
		!slices.ContainsFunc(r.Groups, func(g report.Group) bool { return g.Program == "example.com/shop/cache" }) {
		t.Errorf("%+v\n%+v", r.Warnings, r.Groups)
	}
	console(t, "test", "--json", "--fail-on", "any", "-cover", "./cache").Report(t, 0)
	if result := console(t, "test", "--json", "./queue", "-run", "Broken"); len(result.Report(t, 1).Warnings) != 0 || !strings.Contains(result.Stderr, "FAIL: TestBroken") {
		t.Error(result.Stderr)
	}
}
