package config_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/config"
	"github.com/goconsole/goconsole/internal/testkit"
	"golang.org/x/text/encoding/unicode"
)

// sample has every kind of value. Users keep files like it, so it must always load.
const sample = `all = true
retain-for = "none"
hide-columns = ["kind"]
warn = ["leak", "starved"]
allow = ["leak:main.é*"]

[thresholds]
never-yielded.poll = "2s"
leak.growth = 100

[thresholds.gc-assist]
share = 0.5
`

func written(t *testing.T, c config.Config) string {
	var b strings.Builder
	testkit.Must(t, c.Write(&b))
	return b.String()
}

func load(t *testing.T, text []byte) (config.Config, error) {
	c := config.Default()
	err := c.Load(testkit.Write(t, "config.toml", text))
	return c, err
}

func TestLoadsAsAnyEditorSavesIt(t *testing.T) {
	want, err := load(t, []byte(sample))
	testkit.Must(t, err)
	if limits := want.Thresholds; !want.All || len(want.Warn) != 2 || limits.NeverYielded.Poll.Duration != 2*time.Second ||
		limits.Leak.Growth.N != 100 || limits.Leak.Window.Duration != 15*time.Second || limits.GCAssist.Share.Fraction != 0.5 {
		t.Fatal(written(t, want))
	}
	windows := bytes.ReplaceAll([]byte(sample), []byte("\n"), []byte("\r\n"))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(windows)
	testkit.Must(t, err)
	for name, text := range map[string][]byte{"Notepad": append([]byte("\uFEFF"), windows...), "PowerShell": wide, "our own": []byte(written(t, want))} {
		if got, err := load(t, text); err != nil || written(t, got) != written(t, want) {
			t.Errorf("%s: %v\n%s", name, err, written(t, got))
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for line, says := range map[string]string{
		`colour = false`:                  "unknown key colour",
		`thresholds.leak.grwth = 5`:       "unknown key thresholds.leak.grwth; those here are growth, window",
		`hide-columns = ["sycall"]`:       `no column "sycall"`,
		`thresholds.leak.window = "soon"`: "like 500ms",
		`thresholds.leak.window = 15`:     "like 500ms",
		`thresholds.leak.growth = -1`:     "above 0",
		`thresholds.gc-assist.share = 25`: "up to 1",
		`allow = ["leek"]`:                `"leek"`,
		`warn = ["leek"]`:                 `"leek"`,
		`all = "yes"`:                     "does not take a string",
		`all = `:                          "",
	} {
		if _, err := load(t, []byte("# mine\n\n"+line+"\n")); err == nil || !strings.Contains(err.Error(), "config.toml:3: ") || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", line, err)
		}
	}
	if _, err := load(t, make([]byte, 2<<20)); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Error(err)
	}
}
