//go:build unix

// Package project_test uses the project as a stranger would: from an archive, from a clone, and in a terminal.
package project_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/hinshun/vt10x"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/peers/terminal"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func shell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	result := testkit.RunIn(t, dir, nil, append(env, "bash", "-euc", script)...)
	if result.Status != 0 {
		t.Fatalf("%s\n%+v", script, result)
	}
	return result.Stdout
}

func TestFollowingTheREADME(t *testing.T) {
	home := t.TempDir()
	shell(t, home, `git clone --quiet "$FROM" goconsole`, "FROM="+testkit.Root())
	readme := string(testkit.Read(t, filepath.Join(home, "goconsole", "README.md")))
	find := func(pattern string) string { return regexp.MustCompile(pattern).FindStringSubmatch(readme)[1] }

	shell(t, filepath.Join(home, "goconsole"), find(`(?m)^(go install \S+)`), "GOBIN="+home)
	service := filepath.Join(home, "service")
	testkit.Must(t, os.Mkdir(service, 0o700))
	program := "package main\n\n" + find("(?s)```go\n(.*?)```") + "\nimport \"time\"\n\nfunc main() { println(\"running []\"); time.Sleep(time.Hour) }\n"
	testkit.Must(t, os.WriteFile(filepath.Join(service, "main.go"), []byte(program), 0o600))
	shell(t, service, "go mod init example.com/service\n"+find("(?s)```sh\n(go mod edit.*?)```")+"go build")
	testkit.Must(t, os.RemoveAll(filepath.Join(home, "goconsole")))

	testkit.Start(t, filepath.Join(service, "service"))
	screen := terminal.Start(t, 80, 24, filepath.Join(home, "console"))
	screen.Await(`^service +pid`, `main\.main`, `No warnings`)
}

func TestTheReleaseArchive(t *testing.T) {
	dir := t.TempDir()
	shell(t, testkit.Root(), `.ci/release "$OUT"`, "OUT="+dir, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	subject := testkit.Start(t, testkit.Instrumented(t), "parked=2")
	// With no terminal, it prints the report.
	printed := shell(t, dir, "tar -xzf *.tar.gz && cd goconsole-*/ && test -f docs/warnings.md && ./console --version && ./console --config /dev/null "+subject.Target)
	if !strings.Contains(printed, "built with go1.") || !strings.Contains(printed, "main.park") {
		t.Error(printed)
	}
}

func TestTheTerminalIsAlwaysRestored(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t))
	for name, end := range map[string]func(*terminal.Terminal){
		"q":       func(s *terminal.Terminal) { s.Type("q") },
		"Ctrl-C":  func(s *terminal.Terminal) { s.Type("/\x03") },
		"SIGTERM": func(s *terminal.Terminal) { testkit.Must(t, s.Process.Signal(syscall.SIGTERM)) },
	} {
		screen := terminal.Start(t, 80, 24, testkit.Console(t), subject.Target)
		screen.Await(`main\.main`)
		end(screen)
		if status := screen.Wait(); status != 0 || screen.Mode()&(vt10x.ModeAltScreen|vt10x.ModeHide|vt10x.ModeMouseMask) != 0 {
			t.Errorf("%s: status %d, and modes %b", name, status, screen.Mode())
		}
	}
	screen := terminal.Start(t, 200, 24, testkit.Console(t), testkit.Write(t, "notes.txt", []byte("this is not a trace at all")))
	if screen.Wait() != 2 || screen.Mode()&vt10x.ModeAltScreen != 0 || !strings.Contains(screen.Screen(), "not a Go execution trace") {
		t.Error(screen.Screen())
	}
}

func TestRunKeepsTheLastScreenAndTheOutput(t *testing.T) {
	t.Chdir(testkit.Root())
	screen := terminal.Start(t, 100, 24, testkit.Console(t), "run", testkit.SubjectPackage, "-for", "200ms", "parked=4")
	screen.Await(`exited with status 0`, `main\.park +4`, `NOT running \[`)
	screen.Type("O")
	screen.Await(`^running \[parked=4\]`)
	if screen.Type("q"); screen.Wait() != 0 {
		t.Error(screen.Screen())
	}
}

func TestAPanicOutlivesTheScreen(t *testing.T) {
	program := testkit.Write(t, "main.go", []byte("package main\n\nfunc main() { panic(\"no database\") }\n"))
	screen := terminal.Start(t, 100, 24, testkit.Console(t), "run", program)
	screen.Await(`exited with status 2`)
	if screen.Type("q"); screen.Wait() != 2 || !strings.Contains(screen.Screen(), "panic: no database") {
		t.Error(screen.Screen())
	}
}
