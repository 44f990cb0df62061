package ui_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/goconsole/goconsole/internal/session"
	"github.com/goconsole/goconsole/internal/socket"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/ui"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func TestFirstScreenNamesTheFault(t *testing.T) {
	screen, subject := attach(t, 80, 24, "spin", "parked=30")
	screen.await(`pid `+subject.Target, `● live`, `32 tasks:`, `^! task did not yield for 500ms  main\.spin  yielding\.go:\d+`, `^main\.park +30 `, `NOT runtime\.`)
	screen.awaitSelected(`^! main\.spin +1 +\d+%`)
	screen.press("a")
	screen.await(`runtime\.`)
	screen.press("q")
	testkit.Must(t, <-screen.ended)
}

func TestTasksAndDetails(t *testing.T) {
	screen, subject := attach(t, 200, 50, "parked=3")
	screen.await(`main\.park`)
	subject.Ask("start ticking")
	screen.press("t")
	screen.await(`ID +NAME +KIND +STATE +WAIT +FOR +CPU▼ +TOTAL +BUSY +SCHED +IDLE +SYSCALL +POLLS +SELF +LONG +LONGEST +LOCATION`,
		`main\.park +goroutine +idle +chan receive +≥\S+ +0% +≥.* loads\.go:\d+`, `main\.tick +goroutine .*% +[^≥ ]`)
	screen.press("/", "tick", "Enter")
	screen.await(`/tick  1 of 5`, `NOT main\.park`)
	screen.press("Enter")
	screen.await(`Tasks › Task \d+`, `started by +task 1 main\.main ›`, `^busy .*%`, `\d+× \(timer\)`,
		`Poll times \(this task.*Scheduling delays`, `p50 .* p99 .* p50 .* p99`, `^Stack\n.*\n  main\.tick  loads\.go`, `^Started at`)
	screen.press("Esc", "Esc")
	screen.await(`─ Tasks ─`, `main\.park`)
	screen.press("?")
	screen.await(`gg, Home +Go to the top`)
}

func TestSelectionFollowsItsTask(t *testing.T) {
	screen, _ := attach(t, 120, 24, "waits")
	screen.await(`main\.onWrite\b`, `NOT no stack`)
	screen.press("t", "/", "main.on", "Enter", "h", "h", "h", "h", "h")
	screen.await(`NAME▲`, `15 of 16`)
	screen.press("G")
	screen.awaitSelected(`onWriteLock`)
	screen.press("gg", "j", "Down", "k")
	screen.awaitSelected(`onCond`)
	screen.press("i")
	screen.await(`NAME▼.*\n.*onWriteLock`)
	screen.awaitSelected(`onCond`)
	screen.press("Left")
	screen.await(`ID▲`)
	screen.awaitSelected(`onCond`)
}

func TestPauseIsLocal(t *testing.T) {
	screen, subject := attach(t, 100, 24)
	screen.await(`main\.main`)
	screen.press(" ")
	screen.await(`PAUSED`)
	subject.Ask("start parked=7")
	testkit.Watch(t, subject.Target).Until(func(v *session.View) error {
		return testkit.Expect(testkit.Group(v.Store, "main.park").Census().Live() == 7, "another viewer does not see the new tasks")
	})
	screen.press("t")
	screen.await(`─ Tasks`, `PAUSED`, `NOT main\.park`)
	screen.press(" ")
	screen.await(`● live`, `main\.park`)
}

func TestReconnectsToARestartedProcess(t *testing.T) {
	first := testkit.Start(t, "GOCONSOLE_BIND=127.0.0.1:"+testkit.FreePort(t), testkit.Instrumented(t), "parked=4")
	bind := first.Env[len(first.Env)-1]
	screen := open(t, testkit.Open(t, strings.TrimPrefix(bind, "GOCONSOLE_BIND=")), 100, 24, ui.Options{})
	screen.await(`main\.park`)
	first.Kill()
	screen.await(`disconnected, retrying`, `main\.park`)
	second := testkit.Start(t, bind, testkit.Instrumented(t), "ticking")
	screen.await(`pid `+second.Target, `● live`, `main\.tick`, `NOT main\.park`)
}

func TestAProcessThatHasGoneStaysOnScreen(t *testing.T) {
	screen, subject := attach(t, 100, 24, "parked=4")
	screen.await(`main\.park`)
	subject.Kill()
	screen.await(`ended`, `the process has exited`, `main\.park`)
	if pids, err := socket.List(); err != nil || len(pids) != 0 {
		t.Errorf("still listed: %v, %v", pids, err)
	}
}

func TestNamesStayText(t *testing.T) {
	screen, _ := attach(t, 200, 50, "escapes")
	name, file := regexp.QuoteMeta(`main.spinIn[...]`), regexp.QuoteMeta(`[red]\x1b[31m[yellow::b]x.go:`)
	screen.await(`^! task did not yield for 500ms  `+name+`  `+file, "NOT \x1b")
	screen.press("t", "Enter")
	screen.await(`^  `+name+`  `+file, "NOT \x1b")
}

func TestPicker(t *testing.T) {
	screen, chosen := newTerminal(t, 80, 24), make(chan *pb.Target, 1)
	go func() {
		target, err := ui.Pick(screen, []*pb.Target{{Pid: 10, Program: "api"}, {Pid: 20, Program: "[red]worker"}}, ui.Options{})
		if err != nil {
			t.Error(err)
		}
		chosen <- target
	}()
	screen.await(`20  \[red\]worker`)
	screen.press("j", "Enter")
	if target := <-chosen; target.GetPid() != 20 {
		t.Errorf("chose %v", target)
	}
}
