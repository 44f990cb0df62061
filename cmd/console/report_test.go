package main_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/report"
	"github.com/goconsole/goconsole/internal/socket"
	"github.com/goconsole/goconsole/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func console(t *testing.T, args ...string) testkit.Result {
	t.Helper()
	return testkit.Run(t, append([]string{testkit.Console(t)}, args...)...)
}

func TestJSONHasTheFixedKeys(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t), "spin", "parked=5")
	result := console(t, "report", subject.Target, "--json", "--for", "1s", "--fail-on", "self-wakes,never-yielded")
	r := result.Report(t, 1)

	var top map[string]json.RawMessage
	testkit.Must(t, json.Unmarshal([]byte(result.Stdout), &top))
	const counters = " busy_ns sched_ns idle_ns syscall_ns polls wakes self_wakes long_polls longest_poll_ns"
	for list, keys := range map[string]string{
		"tasks": "id goroutine kind name state" + counters, "groups": "name kind live spawned" + counters, "warnings": "kind message name location stack",
	} {
		var items []map[string]json.RawMessage
		testkit.Must(t, json.Unmarshal(top[list], &items))
		for key := range strings.FieldsSeq(keys) {
			if items[0][key] == nil {
				t.Errorf("%s have no %s", list, key)
			}
		}
	}
	if r.Version != 1 || r.Elapsed < time.Second || r.Observed != r.Elapsed || len(r.Tasks) != 7 {
		t.Errorf("version %d, %v elapsed, %v observed, %d tasks", r.Version, r.Elapsed, r.Observed, len(r.Tasks))
	}
	for _, task := range r.Tasks {
		if total := task.Busy + task.Sched + task.Idle + task.Syscall; total != r.Observed {
			t.Errorf("the times of %s add up to %v of %v", task.Name, total, r.Observed)
		}
	}
}

func TestTextAndHealthyStatus(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t), "parked=5")
	for _, target := range []string{subject.Target, socket.Path(subject.Process.Pid)} {
		result := console(t, "report", "--for", "100ms", "--fail-on", "any", target)
		if result.Status != 0 || result.Stderr != "" || !regexp.MustCompile(`No warnings(?s).*\nmain\.park +5 `).MatchString(result.Stdout) {
			t.Errorf("%+v", result)
		}
	}
	result := console(t, "report", "--for", "100ms", "--json", "--all", subject.Target)
	if testkit.Reported(t, result.Report(t, 0), "runtime.forcegchelper"); !strings.Contains(result.Stdout, `"warnings": []`) {
		t.Error("no empty list of warnings")
	}
}

func TestALateReportCoversOnlyItsOwnTime(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t), "parked=2")
	testkit.Watch(t, subject.Target).Observe(time.Second)
	r := console(t, "report", "--for", "1ms", "--json", subject.Target).Report(t, 0)
	if g := testkit.Reported(t, r, "main.park"); g.Idle != 2*r.Observed || r.Observed == 0 {
		t.Errorf("two tasks were idle for %v in %v", g.Idle, r.Observed)
	}
}

func TestTraceFiles(t *testing.T) {
	path := testkit.Trace(t, testkit.Plain(t), 1300*time.Millisecond, "escapes")
	whole := console(t, "report", "--json", path).Report(t, 0)
	if !slices.ContainsFunc(whole.Warnings, func(w report.Warning) bool { return w.Kind == "never-yielded" }) || whole.Elapsed < 1300*time.Millisecond {
		t.Errorf("in %v: %+v", whole.Elapsed, whole.Warnings)
	}
	if text := console(t, "report", path).Stdout; strings.Contains(text, "\x1b") || !strings.Contains(text, `[red]\x1b[31m`) {
		t.Errorf("the file's name is not shown as text in %q", text)
	}

	data := testkit.Read(t, path)
	result := console(t, "report", "--json", testkit.Write(t, "cut.trace", data[:len(data)-100]))
	if cut := result.Report(t, 0); !strings.Contains(result.Stderr, "cut off") || cut.Elapsed == 0 || cut.Elapsed >= whole.Elapsed {
		t.Errorf("%v of %v; %s", cut.Elapsed, whole.Elapsed, result.Stderr)
	}
}

func TestBadInputGetsOneLine(t *testing.T) {
	dead, plain := testkit.Start(t, testkit.Instrumented(t)), testkit.Start(t, testkit.Plain(t))
	dead.Kill()
	for _, c := range [][]string{
		{dead.Target, "no process " + dead.Target, "console list"},
		{plain.Target, "instrument/auto"},
		{"127.0.0.1:" + testkit.FreePort(t), "cannot connect"},
		{"no-such-file", "no such file"},
		{t.TempDir(), "console run"},
		{testkit.Write(t, "empty", nil), "not a Go execution trace"},
		{testkit.Write(t, "page", []byte("<html>404 page not found</html>")), "not a Go execution trace"},
		{testkit.Write(t, "future", testkit.Header(40)), "go 1.40", "update"},
		{testkit.Write(t, "stub", testkit.Handover(26)[:40]), "cut off"},
		{testkit.Write(t, "corrupt", append(testkit.Handover(26), 99, 99, 99)), "corrupt", "again"},
	} {
		console(t, "report", c[0]).Refused(t, c[1:]...)
	}
	console(t, "report", "a", "b").Refused(t, "at most 1")
	console(t, "reprot").Refused(t, "did you mean `console report`")
	console(t, "report", "1", "--for", "5").Refused(t, "5s")
	console(t, "report", "1", "--fail-on", "typo").Refused(t, `"typo"`, "never-yielded")
	console(t, "--nonsense").Refused(t, "--help")
	console(t).Refused(t, "no instrumented process")
}

func TestListAndTheOnlyProcess(t *testing.T) {
	subject := testkit.Start(t, testkit.Instrumented(t))
	if listed := console(t, "list").Stdout; !regexp.MustCompile(fmt.Sprintf(`(?m)^%s +subject +go1`, subject.Target)).MatchString(listed) {
		t.Errorf("listed:\n%s", listed)
	}
	if subject.Ask("tracing") != "false" {
		t.Error("listing started the tracer")
	}
	testkit.Start(t, testkit.Instrumented(t))
	console(t).Refused(t, "2 instrumented processes")
}

func TestRunTheDemo(t *testing.T) {
	r := console(t, "run", "--for", "2s", "--json", "--fail-on", "never-yielded", testkit.Module+"/cmd/demo-app").Report(t, 1)
	if testkit.Reported(t, r, "http.(*conn).serve").Polls == 0 || socket.Exists(int(r.PID)) {
		t.Errorf("the service was idle, or process %d outlived the console", r.PID)
	}
}

func TestThresholdsAndAllowancesByFlagAndFile(t *testing.T) {
	trace := testkit.Trace(t, testkit.Plain(t), 300*time.Millisecond, "spin", "nil-channel")
	file := testkit.Write(t, "team.toml", []byte("allow = ['lost-waker']\n[thresholds]\nnever-yielded.poll = '20ms'\n"))
	for flags, want := range map[string]string{
		"":                              "lost-waker",
		"--set never-yielded.poll=20ms": "never-yielded lost-waker",
		"--allow any:main.on*":          "",
		"--warn leak,deadlock":          "",
		"--config " + file:              "never-yielded",
		"--set never-yielded.poll=1h --config " + file: "",
	} {
		var kinds []string
		result := console(t, append([]string{"report", trace, "--json", "--fail-on", "any"}, strings.Fields(flags)...)...)
		for _, w := range result.Report(t, min(len(want), 1)).Warnings {
			kinds = append(kinds, string(w.Kind))
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("%s: %q", flags, got)
		}
	}
	console(t, "report", trace, "--set", "leak.grwth=1").Refused(t, "--set", "unknown key")
	console(t, "report", trace, "--config", "missing.toml").Refused(t, "missing.toml")
}
