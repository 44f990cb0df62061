package ui_test

import (
	"cmp"
	"flag"
	"fmt"
	"html"
	"os"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/ui"
)

var screenshots = flag.Bool("screenshots", false, "rewrite the screenshots in docs/images")

func TestScreenshots(t *testing.T) {
	if !*screenshots {
		t.Skip("it runs with -screenshots")
	}
	demo := testkit.Start(t, testkit.Demo(t))
	screen := open(t, testkit.Open(t, demo.Target), 120, 26, ui.Options{})
	screen.await(`^! .*  main\.askSupplier  leak\.go`, `did not yield.* so far`)
	for _, shot := range [][3]string{{"overview", "", "● live"}, {"warnings", "wG", "^fix"}, {"timeline", "o/rebuild\rL-", "16s wide"}} {
		before, after, _ := strings.Cut(shot[1], "\r")
		if screen.press(before); after != "" {
			screen.press("Enter", after)
		}
		screen.await(shot[2])
		screen.mu.Lock()
		testkit.Must(t, os.WriteFile("../../docs/images/"+shot[0]+".svg", []byte(screen.picture), 0o644))
		screen.mu.Unlock()
	}
}

var palette = map[tcell.Color]string{tcell.ColorTeal: "#56b6c2", tcell.ColorGreen: "#98c379", tcell.ColorMaroon: "#f0717b", tcell.ColorPurple: "#c678dd"}

// svg draws each cell where the terminal would, so that it lines up in any font.
func svg(screen tcell.Screen) string {
	const cellWidth, cellHeight, margin, ink, paper = 8, 17, 10, "#d7dae0", "#1e2127"
	width, height := screen.Size()
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="%d %d %d %d" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="13.3">`+"\n",
		-margin, -margin, width*cellWidth+2*margin, height*cellHeight+2*margin)
	fmt.Fprintf(&b, `<rect x="%d" y="%d" width="100%%" height="100%%" fill="%s"/>`+"\n", -margin, -margin, paper)
	for y := range height {
		for x := 0; x < width; {
			_, style, _ := screen.Get(x, y)
			var text, places strings.Builder
			start := x
			for ; x < width; x++ {
				cell, cellStyle, _ := screen.Get(x, y)
				if cellStyle != style {
					break
				}
				if cell != " " {
					text.WriteString(html.EscapeString(cell))
					fmt.Fprint(&places, " ", x*cellWidth)
				}
			}
			foreground, _, attributes := style.Decompose()
			fill, extra := cmp.Or(palette[foreground], ink), ""
			if attributes&tcell.AttrReverse != 0 {
				fmt.Fprintf(&b, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, start*cellWidth, y*cellHeight, (x-start)*cellWidth, cellHeight, ink)
				fill = paper
			}
			if attributes&tcell.AttrBold != 0 {
				extra = ` font-weight="bold"`
			} else if attributes&tcell.AttrDim != 0 {
				extra = ` opacity=".6"`
			}
			if text.Len() > 0 {
				fmt.Fprintf(&b, `<text x="%s" y="%d" fill="%s"%s>%s</text>`+"\n", places.String()[1:], y*cellHeight+13, fill, extra, text.String())
			}
		}
	}
	return b.String() + "</svg>\n"
}
