package format_test

import (
	"testing"
	"time"

	"github.com/goconsole/goconsole/internal/format"
)

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{format.Duration(0), "0"},
		{format.Duration(999), "999ns"},
		{format.Duration(999_600), "1ms"},
		{format.Duration(12_340_000), "12.3ms"},
		{format.Duration(500 * time.Millisecond), "500ms"},
		{format.Duration(61 * time.Second), "1m01s"},
		{format.Duration(200 * time.Hour), "8d08h"},
		{format.Count(99_999), "99999"},
		{format.Count(1_234_567), "1.23M"},
		{format.Bytes(3 << 19), "1.5 MiB"},
		{format.Percent(0.0001), "<0.1%"},
		{format.Percent(0.034), "3.4%"},
		{format.Observed(9999, 10000), ">99%"},
		{format.Observed(5, 5), "100%"},
		{format.Text("a\x1b[2J\n\u202e\xff\u009b世界"), `a\x1b[2J\n\u202e�\u009b世界`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
