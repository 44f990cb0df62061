package ui

import (
	"fmt"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Pick lets the user choose one of several processes. It returns nil if they quit.
func Pick(screen tcell.Screen, targets []*pb.Target, options Options) (chosen *pb.Target, err error) {
	app, err := newApplication(screen)
	if err != nil {
		return nil, err
	}
	var list scroller
	render := func(width, height int) []line {
		lines := []line{styled("Choose a process", bold).add("  j k move  Enter attach  q quit", dim)}
		first, end := list.window(len(targets), height-1)
		for i, target := range targets[first:end] {
			l := styled(fmt.Sprintf("%8d  %s", target.GetPid(), target.GetProgram()), plain).add("  "+target.GetGoVersion(), dim)
			if first+i == list.cursor {
				l = l.selected(width)
			}
			lines = append(lines, l)
		}
		return lines
	}
	app.SetRoot(&pane{tview.NewBox(), render, &options}, true).SetInputCapture(func(ev *tcell.EventKey) *tcell.EventKey {
		switch keyName(ev) {
		case "Up", "k":
			list.cursor = max(list.cursor-1, 0)
		case "Down", "j":
			list.cursor = min(list.cursor+1, len(targets)-1)
		case "Enter":
			chosen = targets[list.cursor]
			app.Stop()
		case "q", "Esc", "Ctrl-C":
			app.Stop()
		}
		return nil
	})
	err = app.Run()
	return chosen, err
}
