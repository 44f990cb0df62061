package ui_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"
	"github.com/goconsole/goconsole/internal/source"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/ui"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

func TestTimelines(t *testing.T) {
	t.Parallel()
	screen, _ := attach(t, 100, 30, "slow-holder", "collecting")
	screen.await(`main\.countUnderLock`, ` (\d\d|[2-9])(\.\d+)?s  observed`)
	screen.press("/", "countUnder", "Enter", "L")
	screen.await(`Groups › Timeline`, `8s wide`, `^running .*[▁-█]`, `^idle .*█ \d\d`, `^episodes .*L`, `^GC pauses .*│`, `blocked \S+ on sync\.Mutex`)
	screen.press("+++", "h")
	screen.await(`1s wide`, `^ +-\S+s +-\S+s$`)
	screen.press("Esc", "Enter", "L")
	screen.await(`since it was opened`, `^idle .*█ 1$`, `now$`)
}

func TestFilterTerms(t *testing.T) {
	screen, _ := attach(t, 160, 30, "waits")
	screen.await(`main\.onWrite\b`, `NOT no stack`, `can never wake`)
	screen.press("t", "/")
	for _, c := range [][2]string{
		{"ONSEND", "1 of 16"}, {"on(Read|Write)$", "2 of 16"}, {"!main.on", "1 of 16"}, {"state:idle wait:mutex", "3 of 16"},
		{"warn:lost", "2 of 16"}, {"busy>1h", "0 of 16"}, {"idle>1ms !wait:net polls<5", "12 of 16"}, {"(*", "0 of 16"},
		{"busy>soon", "busy needs a figure like 100ms"}, {"bsy>1s", `no column "bsy"`},
	} {
		screen.press(c[0])
		screen.await(`^/`+regexp.QuoteMeta(c[0])+`$`, c[1])
		screen.press("Ctrl-U")
	}
}

func TestColumnsMouseAndResize(t *testing.T) {
	screen, _ := attach(t, 200, 30, "waits")
	screen.await(`main\.onWrite\b`, `KIND`, `LONGEST`)
	screen.press("d")
	screen.await(`recent`, `NOT LONGEST`)
	screen.press("d", "c", "j", " ")
	screen.await(`\[ \] kind`, `NOT PAUSED`)
	screen.press("Esc")
	screen.await(`LONGEST`, `NOT KIND`)

	top := slices.IndexFunc(strings.Split(screen.text(), "\n"), func(row string) bool { return strings.HasPrefix(row, "NAME") })
	click := func(x, y int) {
		screen.InjectMouse(x, y, tcell.Button1, 0)
		screen.InjectMouse(x, y, tcell.ButtonNone, 0)
	}
	click(1, top)
	screen.await(`NAME▲`)
	screen.press("gg")
	screen.InjectMouse(1, top+1, tcell.WheelDown, 0)
	screen.awaitSelected(`main\.onEmptySelect`)

	for _, size := range [][2]int{{3, 2}, {20, 6}, {60, 12}} {
		screen.SetSize(size[0], size[1])
		screen.press("trwesm?oL", "Esc")
	}
	screen.await(`^NAME▲ .* CPU`, `NOT LOCATION`)
	screen.press("PgDn", "PgDn", "PgDn", "PgDn", "PgDn")
	screen.awaitSelected(`main\.onWrite`)
}

func TestStacksFoldCopyAndOpen(t *testing.T) {
	arguments := filepath.Join(t.TempDir(), "arguments")
	editor := testkit.Write(t, "editor", []byte("#!/bin/sh\necho \"$@\" > "+arguments+"\n"))
	testkit.Must(t, os.Chmod(editor, 0o700))
	t.Setenv("EDITOR", editor+" --wait")

	screen, _ := attach(t, 120, 60, "waits")
	screen.await(`main\.onRead\b`)
	screen.press("t", "/", "onRead$", "Enter", "Enter")
	screen.await(`net\.\(\*conn\)\.Read and \d more in the standard library`, `› +\d+  func onRead\(`, `NOT poll\.`)
	screen.press("z", "y")
	screen.await(`poll\.\(\*FD\)\.Read`, `Sent \d lines`)
	if copied := string(screen.GetClipboardData()); !strings.Contains(copied, "main.onRead /") {
		t.Errorf("copied %q", copied)
	}
	screen.press("E")
	testkit.Eventually(t, func() error {
		given, _ := os.ReadFile(arguments)
		return testkit.Shows(string(given), []string{`^--wait \+\d+ /.*/waits\.go$`})
	})
}

// named is a file with one task in each of the named groups.
func named(names ...string) *source.Source {
	u := testkit.Crowd{Tasks: len(names), Groups: len(names)}.Update(time.Second)
	for i, name := range names {
		u.Groups[i] = &pb.Group{Name: name, Kind: pb.Kind_KIND_GOROUTINE}
	}
	return &source.Source{Stream: func(_ context.Context, sink source.Sink) error { return sink(u) }}
}

func TestPlainTerminalsAndWideNames(t *testing.T) {
	names := []string{"narrow", "注文を処理する係と、とても長い名前のもう一人の係", "é👩‍🔬x"}
	screen := open(t, named(names...), 80, 24, ui.Options{})
	screen.await(`注文.*…`, `narrow`)
	for row := range strings.Lines(screen.text()) {
		if before, _, isRow := strings.Cut(row, "  1  "); isRow && uniseg.StringWidth(before) != strings.Index(regexp.MustCompile(`narrow.*`).FindString(screen.text()), "  1  ") {
			t.Errorf("the columns do not line up:\n%s", screen.text())
		}
	}

	t.Setenv("NO_COLOR", "1")
	screen = open(t, named(names...), 80, 24, ui.Options{ASCIIOnly: true})
	for _, key := range []string{"o", "t", "L", "?"} {
		screen.press(key)
		screen.await(map[string]string{"o": "narrow", "t": "- Tasks -", "L": "episodes", "?": "General"}[key])
		screen.mu.Lock()
		if screen.coloured || strings.ContainsFunc(screen.frame, func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Errorf("coloured: %v\n%s", screen.coloured, screen.frame)
		}
		screen.mu.Unlock()
	}
}

func TestEmptyAndConnectingStatesSayWhatToDo(t *testing.T) {
	silent := &source.Source{Name: "db:6060", Live: true, Stream: func(ctx context.Context, _ source.Sink) error { <-ctx.Done(); return nil }}
	open(t, silent, 80, 24, ui.Options{}).await(`connecting…`, `Waiting for the first data from db:6060\. Press q`)
	screen := open(t, named("one"), 80, 24, ui.Options{})
	screen.press("e")
	screen.await(`Wrap a pool with`)
}

func TestTheManualListsEveryKey(t *testing.T) {
	screen := open(t, named("one"), 120, 90, ui.Options{})
	screen.press("?")
	screen.await(`^Filters`)
	keys := regexp.MustCompile(`(?s)\n(General\n.*)\nFilters\n`).FindStringSubmatch(screen.text())[1]
	testkit.Golden(t, "../../docs/keys.md", "# Keys\n\nThis is what `?` shows. The mouse selects, sorts, scrolls and, with a double click, opens.\n\n```\n"+keys+"```\n")
}

func TestAProgramIsFollowedByName(t *testing.T) {
	t.Setenv("GOCONSOLE_DIR", t.TempDir())
	first := testkit.Start(t, testkit.Instrumented(t), "parked=2")
	screen := open(t, testkit.Open(t, "subject"), 100, 24, ui.Options{})
	screen.await(`pid `+first.Target, `main\.park`)
	first.Kill()
	screen.await(`subject has exited; waiting for it to start again`, `main\.park`)
	second := testkit.Start(t, testkit.Instrumented(t), "ticking")
	screen.await(`pid `+second.Target, `main\.tick`, `NOT main\.park`, `NOT exited`)
}
