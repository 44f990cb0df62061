package report

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/goconsole/goconsole/internal/format"
)

// The text form is for reading, so it shows only the top of each list.
const (
	textGroups = 30
	textFrames = 8
)

// WriteText writes r for a person to read.
func (r *Report) WriteText(w io.Writer) error {
	var b bytes.Buffer
	var live int64
	for _, g := range r.Groups {
		live += g.Live
	}
	b.WriteString(format.Text(r.Program))
	if r.PID != 0 {
		fmt.Fprintf(&b, " (pid %d)", r.PID)
	}
	fmt.Fprintf(&b, ": %s, %s of it observed; %s in %s\n\n", format.Duration(r.Elapsed),
		format.Observed(r.Observed, r.Elapsed), format.Plural(live, "live task"), format.Plural(int64(len(r.Groups)), "group"))

	if len(r.Warnings) == 0 {
		b.WriteString("No warnings.\n\n")
	}
	for _, warning := range r.Warnings {
		warning.writeText(&b)
	}
	r.writeExecutors(&b)
	r.writeGroups(&b)
	_, err := b.WriteTo(w)
	return err
}

func (w *Warning) writeText(b *bytes.Buffer) {
	state := ""
	if !w.Active {
		state = " (cleared)"
	}
	fmt.Fprintf(b, "%s%s: %s\n", w.Kind, state, format.Text(w.Message))
	for _, row := range [][2]string{{"in", w.Name}, {"of", w.Program}, {"at", w.Location}, {"seen", w.Evidence}, {"cause", w.Cause}, {"fix", w.Fix}} {
		if row[1] != "" {
			fmt.Fprintf(b, "  %-6s%s\n", row[0], format.Text(row[1]))
		}
	}
	label := "stack"
	for _, frame := range w.Stack[:min(len(w.Stack), textFrames)] {
		fmt.Fprintf(b, "  %-6s%s\n", label, format.Text(frame))
		label = ""
	}
	if more := len(w.Stack) - textFrames; more > 0 {
		fmt.Fprintf(b, "        and %d more\n", more)
	}
	b.WriteString("\n")
}

func (r *Report) writeGroups(b *bytes.Buffer) {
	rows := [][]string{{"GROUP", "LIVE", "SPAWNED", "BUSY", "SCHED", "IDLE", "SYSCALL", "POLLS", "SELF-WAKES", "LONG", "LONGEST", "LOCATION"}}
	for _, g := range r.Groups[:min(len(r.Groups), textGroups)] {
		_, place := path.Split(g.Location)
		rows = append(rows, []string{
			g.Name, format.Count(g.Live), format.Count(g.Spawned),
			format.Duration(g.Busy), format.Duration(g.Sched), format.Duration(g.Idle), format.Duration(g.Syscall),
			format.Count(g.Polls), format.Count(g.SelfWakes), format.Count(g.LongPolls), format.Duration(g.LongestPoll), place,
		})
	}
	if r.Tokio {
		// It cannot fill SYSCALL, LONG or LONGEST.
		for i, row := range rows {
			rows[i] = slices.Concat(row[:6], row[7:9], row[11:])
		}
	}
	b.WriteString(Table(rows))
	if more := len(r.Groups) - textGroups; more > 0 {
		fmt.Fprintf(b, "and %d more groups, which --json lists\n", more)
	}
}

// Table lines up rows of text in columns.
func Table(rows [][]string) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = format.Text(cell)
		}
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // a Builder cannot fail
	}
	_ = table.Flush()
	return b.String()
}
