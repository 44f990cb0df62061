package ui

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"
)

// binding is one entry of the table that drives dispatch, hints and help.
type binding struct {
	// keys are as keyName writes them. The first is the one hinted at.
	keys []string
	help string
	// hint is its word in the footer, or "" to leave it to the help.
	hint string
	// when is nil for a key that always applies.
	when func(*console) bool
	do   func(*console)
}

const farAway = math.MaxInt32

// section is the bindings under one heading of the help.
type section struct {
	name     string
	bindings []binding
}

// screensSection has a line of the footer to itself.
const screensSection = "Screens"

func keyTable() []section {
	move := func(rows int) func(*console) { return func(c *console) { c.page().move(rows) } }
	turn := func(pages int) func(*console) {
		return func(c *console) { c.page().move(pages * max(c.bodyHeight-2, 1)) }
	}
	sortBy := func(columns int) func(*console) {
		return func(c *console) { c.read(func(v *view) { pageAs[listing](c).shiftSort(v, columns) }) }
	}
	show := func(open func() page) func(*console) { return func(c *console) { c.showScreen(open) } }
	seek := func(by time.Duration) func(*console) { return func(c *console) { c.session.Seek(by) } }
	onList, onTimeline := pageIs[listing], pageIs[*timeline]
	return []section{{"General", []binding{
		{[]string{"?"}, "Show this help", "help", nil, func(c *console) { c.toggleHelp() }},
		{[]string{"q", "Ctrl-C"}, "Quit", "quit", nil, func(c *console) { c.app.Stop() }},
		{[]string{"Space"}, "Among the columns, turn one on or off", "on or off", pageIs[chooser], (*console).openSelected},
		{[]string{"Enter"}, "Open the selected row", "open", nil, (*console).openSelected},
		{[]string{"Esc"}, "Clear the filter, or go back", "back", (*console).canGoBack, (*console).goBack},
		{[]string{"/"}, "Filter a list", "filter", onList, (*console).beginFilter},
	}}, {screensSection, []binding{
		{[]string{"o"}, "Groups: the overview", "groups", nil, show(groupsPage)},
		{[]string{"t"}, "Tasks", "tasks", nil, show(tasksPage)},
		{[]string{"w"}, "Warnings, with those that have cleared", "warnings", nil, show(warningsPage)},
		{[]string{"r"}, "Waits: what tasks wait on, and who ends the waits", "waits", nil, show(waitsPage)},
		{[]string{"e"}, "Executors and watched channels", "pools", nil, show(executorsPage)},
		{[]string{"s"}, "Spawn tree: who started whom", "tree", nil, show(treePage)},
		{[]string{"m"}, "Runtime: processors, scheduler and collector", "runtime", nil, show(runtimePage)},
		{[]string{"O"}, "The output of a program under run or test", "output", func(c *console) bool { return c.options.Output != nil }, (*console).showOutput},
	}}, {"The selection", []binding{
		{[]string{"L"}, "Its timeline", "timeline", hasSubject, (*console).showTimeline},
		{[]string{"E"}, "Open its line of code in $EDITOR", "edit", hasSubject, (*console).edit},
		{[]string{"y"}, "Copy its warning or stack", "copy", hasSubject, (*console).copySubject},
		{[]string{"Up", "k"}, "Up", "", nil, move(-1)},
		{[]string{"Down", "j"}, "Down", "", nil, move(1)},
		{[]string{"PgUp", "Ctrl-B"}, "Page up", "", nil, turn(-1)},
		{[]string{"PgDn", "Ctrl-F"}, "Page down", "", nil, turn(1)},
		{[]string{"gg", "Home"}, "Go to the top", "", nil, move(-farAway)},
		{[]string{"G", "End"}, "Go to the bottom", "", nil, move(farAway)},
	}}, {"Lists and stacks", []binding{
		{[]string{"h", "Left"}, "Sort by the column to the left", "", onList, sortBy(-1)},
		{[]string{"l", "Right"}, "Sort by the column to the right", "sort", onList, sortBy(1)},
		{[]string{"i"}, "Invert the order", "invert", onList, func(c *console) { pageAs[listing](c).invertSort() }},
		{[]string{"c"}, "Choose the columns", "columns", onList, (*console).chooseColumns},
		{[]string{"d"}, "Switch between lifetime and recent figures", "", nil, func(c *console) { c.view.recent = !c.view.recent }},
		{[]string{"a"}, "Show or hide the runtime's goroutines and goconsole's", "", nil, func(c *console) { c.view.all = !c.view.all }},
		{[]string{"z"}, "Fold or unfold the standard library's frames", "", nil, func(c *console) { c.view.unfolded = !c.view.unfolded }},
	}}, {"Timelines", []binding{
		{[]string{"+", "="}, "Zoom in", "zoom in", onTimeline, func(c *console) { pageAs[*timeline](c).zoom(0.5) }},
		{[]string{"-"}, "Zoom out", "out", onTimeline, func(c *console) { pageAs[*timeline](c).zoom(2) }},
		{[]string{"h", "Left"}, "Pan back", "earlier", onTimeline, move(-1)},
		{[]string{"l", "Right"}, "Pan on", "later", onTimeline, move(1)},
	}}, {"Time", []binding{
		{[]string{"Space"}, "Pause this view, or go on; play a file", "pause", func(c *console) bool { return !pageIs[chooser](c) }, func(c *console) { c.session.TogglePause() }},
		{[]string{"["}, "Go back 10 s", "rewind", nil, seek(-10 * time.Second)},
		{[]string{"]"}, "Go on 10 s", "", nil, seek(10 * time.Second)},
		{[]string{","}, "Step back one update", "", nil, func(c *console) { c.session.Step(-1) }},
		{[]string{"."}, "Step on one update", "", nil, func(c *console) { c.session.Step(1) }},
		{[]string{"{"}, "Go to the earliest that is kept", "", nil, seek(-math.MaxInt64 / 2)},
		{[]string{"}"}, "Go to the latest, and follow it", "", nil, func(c *console) { c.session.Follow() }},
		{[]string{"n"}, "Go to when the next warning was raised", "", nil, func(c *console) { c.seekWarning(1) }},
		{[]string{"N"}, "Go to when the one before was", "", nil, func(c *console) { c.seekWarning(-1) }},
		{[]string{">"}, "Play faster", "", nil, func(c *console) { c.session.ChangeSpeed(2) }},
		{[]string{"<"}, "Play slower", "", nil, func(c *console) { c.session.ChangeSpeed(0.5) }},
		{[]string{"R"}, "Record to a file, from the earliest that is kept; or stop", "record", nil, (*console).toggleRecording},
		{[]string{"T"}, "Save the last seconds for go tool trace", "", nil, (*console).saveRawTrace},
	}}}
}

func pageIs[T any](c *console) bool {
	_, ok := c.page().(T)
	return ok
}

// pageAs is for bindings whose when is pageIs.
func pageAs[T any](c *console) T {
	p, _ := c.page().(T)
	return p
}

func (b *binding) applies(c *console) bool { return b.when == nil || b.when(c) }

func keyName(ev *tcell.EventKey) string {
	switch {
	case ev.Key() != tcell.KeyRune:
		return tcell.KeyNames[ev.Key()]
	case ev.Rune() == ' ':
		return "Space"
	default:
		return string(ev.Rune())
	}
}

func (c *console) dispatch(ev *tcell.EventKey) {
	key := keyName(ev)
	if key == "g" && c.lastKey == "g" {
		key = "gg"
	}
	c.lastKey, c.message = key, nil
	for _, section := range c.keys {
		for _, b := range section.bindings {
			if slices.Contains(b.keys, key) && b.applies(c) {
				b.do(c)
				return
			}
		}
	}
}

// hints lists as many of the keys that apply as fit: those of the page, and those of the screens.
func (c *console) hints(width int) (page, screens line) {
	for _, section := range c.keys {
		l := &page
		if section.name == screensSection {
			l = &screens
		}
		for _, b := range section.bindings {
			hint := styled(b.keys[0], accent.Bold(true)).add(" "+b.hint+"  ", plain)
			if b.hint != "" && b.applies(c) && l.width()+hint.width()-2 <= width {
				*l = l.join(hint)
			}
		}
	}
	return page, screens
}

const helpTitle = "Help"

func helpPage(keys []section) page {
	return &document{name: helpTitle, write: func(s *sheet) {
		for _, section := range keys {
			s.heading(section.name)
			for _, b := range section.bindings {
				s.indented(styled(strings.Join(b.keys, ", "), accent).fit(14).add(b.help, plain))
			}
		}
		s.heading("Filters")
		s.paragraph("  text", "Rows with that text, or that match it as a regular expression")
		s.paragraph("  column", "state:idle  wait:mutex  warn:leak  busy>100ms  cpu>=5%  polls<10")
		s.paragraph("  !term", "Rows without it. All terms must hold.")
		s.heading("Words")
		s.paragraph("  poll", "From getting a processor to giving it up by choice. Preemption does not end it. LONG counts those of 10ms or more.")
		s.paragraph("  sched", "Time spent ready to run, waiting for a processor or a worker.")
		s.paragraph("  self", "Self-wakes: runtime.Gosched, or a wake during the task's own poll.")
		s.paragraph("  cpu", "Busy time in the last second or two, as a share of one processor.")
		s.paragraph("  ≥", "It began while the process was not being traced, so this is the part that was seen.")
	}}
}
