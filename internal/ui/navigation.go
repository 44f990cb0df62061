package ui

import (
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
)

// maxTrail bounds the way back, since tasks that wake each other lead on for ever.
const maxTrail = 32

func (c *console) handleKey(ev *tcell.EventKey) *tcell.EventKey {
	switch {
	case ev.Key() == keyRedraw:
	case c.prompt.HasFocus():
		return ev
	default:
		c.dispatch(ev)
	}
	return nil
}

func (c *console) handleMouse(ev *tcell.EventMouse, action tview.MouseAction) (*tcell.EventMouse, tview.MouseAction) {
	const wheelRows = 3
	x, y := ev.Position()
	y -= c.bodyTop
	inBody := y >= 0 && y < c.bodyHeight
	switch {
	case action == tview.MouseScrollUp:
		c.page().move(-wheelRows)
	case action == tview.MouseScrollDown:
		c.page().move(wheelRows)
	case action == tview.MouseLeftClick && inBody:
		c.page().click(x, y)
	case action == tview.MouseLeftDoubleClick && inBody && !c.prompt.HasFocus():
		c.page().click(x, y)
		if y > 0 {
			c.openSelected()
		}
	case action == tview.MouseLeftDown:
		// A box would take the focus, and tview needs the event for the click that follows.
		return ev, tview.MouseMove
	default:
		return ev, action
	}
	return nil, action
}

// showScreen goes to a top page, as the user last left it.
func (c *console) showScreen(open func() page) {
	p := open()
	if kept := c.screens[p.title()]; kept != nil {
		p = kept
	}
	c.screens[p.title()], c.trail = p, []page{p}
}

func (c *console) showOutput() {
	c.showScreen(func() page { return &outputPage{output: c.options.Output} })
}

func (c *console) push(p page) {
	if len(c.trail) == maxTrail {
		c.trail = append(c.trail[:1], c.trail[2:]...)
	}
	c.trail = append(c.trail, p)
}

func (c *console) openSelected() {
	c.read(func(v *view) {
		if next := c.page().open(v); next != nil {
			c.push(next)
		}
	})
}

func (c *console) toggleHelp() {
	if c.page().title() == helpTitle && len(c.trail) > 1 {
		c.goBack()
	} else {
		c.push(helpPage(c.keys))
	}
}

func (c *console) filtering() bool { return pageIs[listing](c) && pageAs[listing](c).filter() != "" }

func (c *console) canGoBack() bool {
	return c.filtering() || len(c.trail) > 1 || c.page().title() != groupsTitle
}

func (c *console) goBack() {
	switch {
	case c.filtering():
		pageAs[listing](c).setFilter("")
	case len(c.trail) > 1:
		c.trail[len(c.trail)-1] = nil
		c.trail = c.trail[:len(c.trail)-1]
	default:
		c.showScreen(groupsPage)
	}
}

func (c *console) breadcrumbs(width int) line {
	status := c.page().status()
	if c.view.recent {
		status = styled("recent  ", notice).join(status)
	}
	status = blanks(1).join(status).add(" ─", dim)
	crumbs := styled(c.page().title(), bold).add(" ", plain)
	for i := len(c.trail) - 2; i >= 0; i-- {
		longer := styled(c.trail[i].title()+" › ", dim).join(crumbs)
		if longer.width()+status.width()+2 > width {
			break
		}
		crumbs = longer
	}
	crumbs = styled("─ ", dim).join(crumbs)
	room := max(width-status.width(), 0)
	return crumbs.add(strings.Repeat("─", max(room-crumbs.width(), 0)), dim).fit(room).join(status)
}

func (c *console) newPrompt() *tview.InputField {
	prompt := tview.NewInputField().SetLabel("/").SetLabelStyle(bold).SetFieldStyle(plain)
	prompt.SetBackgroundColor(tcell.ColorDefault)
	prompt.SetChangedFunc(func(query string) {
		if pageIs[listing](c) {
			pageAs[listing](c).setFilter(query)
		}
	})
	return prompt.SetDoneFunc(func(key tcell.Key) {
		if key == tcell.KeyEscape {
			prompt.SetText("")
		}
		c.layout.RemoveItem(prompt).AddItem(c.footer, footerHeight, 0, false)
		c.app.SetFocus(c.main)
	})
}

func (c *console) beginFilter() {
	c.prompt.SetText(pageAs[listing](c).filter())
	c.layout.RemoveItem(c.footer).AddItem(c.prompt, 1, 0, true)
	c.app.SetFocus(c.prompt)
}
