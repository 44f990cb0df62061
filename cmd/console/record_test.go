package main_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goconsole/goconsole/internal/testkit"
	"golang.org/x/exp/trace"
)

func TestRecordAndJudgeAgain(t *testing.T) {
	subject, path := testkit.Start(t, testkit.Instrumented(t), "spin"), filepath.Join(t.TempDir(), "saved.rec")
	if result := console(t, "record", subject.Target, "-o", path, "--for", "1s"); result.Status != 0 || result.Stdout != "" {
		t.Fatalf("%+v", result)
	}
	info, err := os.Stat(path)
	if testkit.Must(t, err); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
	saved := testkit.Read(t, path)
	console(t, "report", path, "--json", "--fail-on", "never-yielded").Report(t, 1)
	testkit.RunIn(t, "", bytes.NewReader(saved), testkit.Console(t), "report", "-", "--json", "--fail-on", "any", "--set", "never-yielded.poll=1m").Report(t, 0)

	console(t, "record", subject.Target, "-o", path).Refused(t, "exists", "--force")
	console(t, "record", "127.0.0.1:"+testkit.FreePort(t), "-o", path, "--force").Refused(t, "cannot connect")
	if !bytes.Equal(saved, testkit.Read(t, path)) {
		t.Error("the file was changed")
	}
}

func TestAKilledRecorderLeavesAFileThatOpens(t *testing.T) {
	subject, path := testkit.Start(t, testkit.Instrumented(t), "parked=9"), filepath.Join(t.TempDir(), "killed.rec")
	recorder := testkit.Spawn(t, testkit.Console(t), "record", subject.Target, "-o", path)
	testkit.Eventually(t, func() error {
		return testkit.Expect(strings.Contains(console(t, "report", path).Stdout, "main.park"), "nothing yet")
	})
	recorder.Kill()
	if result := console(t, "report", path, "--json"); testkit.Reported(t, result.Report(t, 0), "main.park").Live != 9 || !strings.Contains(result.Stderr, "cut off") {
		t.Error(result.Stderr)
	}
}

func TestAWarningSavesTheRawTrace(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t), "pprof", "spin")
	for _, target := range []string{subject.Target, "http://" + subject.Await(`pprof at (\S+)`)} {
		dir := t.TempDir()
		testkit.RunIn(t, dir, nil, testkit.Console(t), "report", target, "--for", "1100ms", "--json", "--trace-on", "never-yielded").Report(t, 0)
		saved, _ := filepath.Glob(filepath.Join(dir, "goconsole-never-yielded-*.trace"))
		if len(saved) != 1 {
			t.Fatalf("%s: saved %v", target, saved)
		}
		// This is the reader that `go tool trace` uses.
		reader, err := trace.NewReader(bytes.NewReader(testkit.Read(t, saved[0])))
		events := 0
		for ; err == nil; events++ {
			_, err = reader.ReadEvent()
		}
		if !errors.Is(err, io.EOF) || events < 100 {
			t.Errorf("%s: %v after %d events", target, err, events)
		}
	}
}
