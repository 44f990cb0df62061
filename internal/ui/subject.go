package ui

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	"github.com/goconsole/goconsole/internal/warn"
)

// subject is what is selected, for the keys that act on it. Any part may be missing.
type subject struct {
	group uint32
	task  uint64
	frame *symbol.Frame
	// text is what copying it gives.
	text []string
}

type subjective interface{ subject(*view) subject }

func (v *view) aboutTask(t *store.Task) subject {
	if t == nil {
		return subject{}
	}
	return subject{t.Group, t.ID, v.Location(t), v.Stack(cmp.Or(t.HotStack, t.Stack)).Lines()}
}

func aboutWarning(w warn.Warning) subject {
	text := []string{fmt.Sprintf("%s: %s in %s at %s", w.Kind, w.Message, w.Name, w.Location.Path()), w.Evidence, w.Cause, w.Kind.Fix()}
	return subject{group: w.Group, frame: w.Location, text: append(slices.DeleteFunc(text, func(s string) bool { return s == "" }), w.Stack.Lines()...)}
}

func hasSubject(c *console) bool {
	if d, ok := c.page().(*document); ok {
		return d.about != nil || slices.ContainsFunc(d.entries, func(e entry) bool { return e.stack != nil })
	}
	return pageIs[subjective](c) && !pageIs[chooser](c)
}

func (c *console) subject() (s subject) {
	c.read(func(v *view) { s = pageAs[subjective](c).subject(v) })
	return s
}

func (c *console) showTimeline() {
	if s := c.subject(); s.group != 0 {
		c.push(&timeline{group: s.group, task: s.task, span: 8 * time.Second})
	} else {
		c.message = styled("Select a task or a group first.", notice)
	}
}

func (c *console) copySubject() {
	s := c.subject()
	if len(s.text) == 0 && s.frame.Path() != "" {
		s.text = []string{s.frame.Path()}
	}
	if len(s.text) == 0 {
		c.message = styled("There is no warning or stack here to copy.", notice)
		return
	}
	// It may be pasted into a terminal.
	for i, text := range s.text {
		s.text[i] = format.Text(text)
	}
	c.screen.SetClipboard([]byte(strings.Join(s.text, "\n")))
	c.message = styled("Sent "+format.Plural(int64(len(s.text)), "line")+" to the terminal's clipboard.", good)
}

func (c *console) edit() {
	f, editor := c.subject().frame, strings.Fields(cmp.Or(os.Getenv("EDITOR"), os.Getenv("VISUAL")))
	switch {
	case f.Path() == "":
		c.message = styled("There is no line of code here.", notice)
	case !isSourceFile(f.File):
		c.message = styled(f.File+" is not on this machine.", notice)
	case len(editor) == 0:
		c.message = styled("Set EDITOR to open "+f.Path(), notice)
	default:
		// No shell reads the name, and an absolute one cannot pass for an option.
		path, err := filepath.Abs(f.File)
		if err == nil {
			cmd := exec.Command(editor[0], append(editor[1:], editorArguments(editor[0], path, f.Line)...)...)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
			c.app.Suspend(func() { err = cmd.Run() })
		}
		if err != nil {
			c.message = styled(editor[0]+": "+err.Error(), alarm)
		}
	}
}

func editorArguments(editor, path string, line uint32) []string {
	switch filepath.Base(editor) {
	case "code", "codium", "cursor":
		return []string{"--goto", fmt.Sprint(path, ":", line)}
	case "subl", "zed", "hx":
		return []string{fmt.Sprint(path, ":", line)}
	default:
		return []string{fmt.Sprint("+", line), path}
	}
}
