// Package ui is the terminal console.
//
// A page turns the session's view into lines of styled text, and knows nothing
// of widgets. The console stacks pages, and draws the top one.
package ui

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
	"github.com/goconsole/goconsole/internal/session"
	"golang.org/x/sync/errgroup"
)

// Options are how the console looks.
type Options struct {
	NoColors, ASCIIOnly bool
	// All starts with the runtime's goroutines and our own shown.
	All bool
	// RetainFor is how long a task that has ended stays in the lists.
	RetainFor   time.Duration
	HideColumns []ColumnName
	// Output is that of a program that the console runs, or nil.
	Output Output
}

type page interface {
	title() string
	render(v *view, width, height int) []line
	// status goes at the right of the title.
	status() line
	move(by int)
	click(x, y int)
	// open returns the page that the selected line leads to, or nil.
	open(*view) page
}

// listing is a page that can be sorted and filtered.
type listing interface {
	page
	shiftSort(v *view, by int)
	invertSort()
	filter() string
	setFilter(string)
	// columnNames lists those that the source can fill, or all for a nil view.
	columnNames(*view) []string
	hadRoomFor(column string) bool
}

type console struct {
	app     *tview.Application
	layout  *tview.Flex
	main    *pane
	footer  *pane
	prompt  *tview.InputField
	options *Options
	session *session.Session
	keys    []section

	view view
	// trail is the pages that led to the one shown, which is last.
	trail []page
	// screens keeps each top page, by title, with its order and filter.
	screens map[string]page
	// message replaces the hints until the next key.
	message line
	lastKey string
	// news carries messages from work done in the background.
	news   chan line
	screen tcell.Screen
	// bodyTop and bodyHeight are where the page was last drawn.
	bodyTop, bodyHeight int
}

const footerHeight = 2

// keyRedraw is a key that no keyboard has. Unlike tview's update queue, posting
// it never blocks, even after the application has stopped.
const keyRedraw = tcell.KeyF64

// minRedrawGap keeps a fast source from taking all the time for drawing.
const minRedrawGap = 50 * time.Millisecond

// Run shows a session on screen until the user quits or ctx is done. It takes
// over the screen, and restores the terminal before it returns.
func Run(ctx context.Context, screen tcell.Screen, s *session.Session, options Options) error {
	c, err := newConsole(screen, s, &options)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return restoreOnPanic(screen, func() error { return s.Run(ctx) }) })
	group.Go(func() error {
		for {
			select {
			case <-s.Changed():
				c.redraw()
				time.Sleep(minRedrawGap)
			case <-ctx.Done():
				c.app.QueueEvent(tcell.NewEventKey(tcell.KeyCtrlC, 0, 0))
				return nil
			}
		}
	})
	group.Go(func() error {
		defer cancel()
		return c.app.Run()
	})
	return group.Wait()
}

// restoreOnPanic keeps a crash outside tview's goroutine from leaving the terminal raw.
func restoreOnPanic(screen tcell.Screen, run func() error) error {
	finished := false
	defer func() {
		if !finished {
			screen.Fini()
		}
	}()
	err := run()
	finished = true
	return err
}

// initialized hides Init from tview, which would call it and drop the error.
type initialized struct{ tcell.Screen }

func (initialized) Init() error { return nil }

func newApplication(screen tcell.Screen) (*tview.Application, error) {
	if err := screen.Init(); err != nil {
		return nil, err
	}
	return tview.NewApplication().SetScreen(initialized{screen}).EnableMouse(true), nil
}

func newConsole(screen tcell.Screen, s *session.Session, options *Options) (*console, error) {
	app, err := newApplication(screen)
	if err != nil {
		return nil, err
	}
	c := &console{
		app: app, screen: screen, news: make(chan line, 4), options: options, session: s, keys: keyTable(), screens: map[string]page{},
		view: view{settings: &settings{all: options.All, retainFor: options.RetainFor, hidden: map[string]bool{}, sources: map[string][]string{}}},
	}
	for _, name := range options.HideColumns {
		c.view.hidden[name.name] = true
	}
	options.NoColors = options.NoColors || os.Getenv("NO_COLOR") != ""
	options.ASCIIOnly = options.ASCIIOnly || !strings.EqualFold(screen.CharacterSet(), "UTF-8")
	c.main = &pane{tview.NewBox(), c.renderMain, options}
	c.footer = &pane{tview.NewBox(), c.renderFooter, options}
	c.prompt = c.newPrompt()
	c.layout = tview.NewFlex().SetDirection(tview.FlexRow).AddItem(c.main, 0, 1, true).AddItem(c.footer, footerHeight, 0, false)
	app.SetRoot(c.layout, true).SetInputCapture(c.handleKey).SetMouseCapture(c.handleMouse)
	c.showScreen(groupsPage)
	return c, nil
}

func (c *console) redraw() {
	_ = c.screen.PostEvent(tcell.NewEventKey(keyRedraw, 0, 0)) // a full queue means a redraw is coming
}

func (c *console) page() page { return c.trail[len(c.trail)-1] }

func (c *console) read(use func(*view)) {
	c.session.Read(func(latest *session.View) {
		c.view.show(latest)
		use(&c.view)
	})
}

func (c *console) renderMain(width, height int) (lines []line) {
	var inspected uint64
	if p, ok := c.page().(interface{ inspects() uint64 }); ok {
		inspected = p.inspects()
	}
	c.session.Inspect(inspected)
	c.read(func(v *view) {
		if lines = header(v, width); !pageIs[warningList](c) {
			lines = append(lines, warningStrip(v, width, max(height/5, 1))...)
		}
		c.bodyTop, c.bodyHeight = len(lines)+1, max(height-len(lines)-1, 1)
		body := c.page().render(v, width, c.bodyHeight)
		if v.Now == 0 && pageIs[listing](c) {
			body = wrap(waiting(v), width, dim)
		}
		lines = append(append(lines, c.breadcrumbs(width)), body...)
	})
	return lines
}

func waiting(v *view) string {
	if v.Link == session.Ended {
		return "Nothing was observed. Press q to quit."
	}
	return "Waiting for the first data from " + v.Source.Name + ". Press q to quit."
}

func (c *console) renderFooter(width, _ int) []line {
	if len(c.news) > 0 {
		c.message = <-c.news
	}
	page, screens := c.hints(width)
	if c.message != nil {
		page = c.message.fit(width)
	}
	return []line{screens, page}
}
