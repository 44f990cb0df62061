package ui

import (
	"strings"
	"unicode"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
)

// pane is the widget that draws lines.
type pane struct {
	*tview.Box
	render  func(width, height int) []line
	options *Options
}

// Draw implements tview.Primitive.
func (p *pane) Draw(screen tcell.Screen) {
	left, top, width, height := p.GetRect()
	lines := p.render(width, height)
	for y, l := range lines[:min(len(lines), height)] {
		x := left
		for _, s := range l {
			text, style := s.text, s.style
			if p.options.ASCIIOnly {
				text = strings.Map(toASCII, text)
			}
			if p.options.NoColors {
				style = style.Foreground(tcell.ColorDefault)
			}
			for cells := 1; text != "" && cells > 0 && x < left+width; x += cells {
				text, cells = screen.Put(x, top+y, text, style)
			}
		}
	}
}

// asciiFor has a stand-in of the same width for each glyph that we draw.
var asciiFor = map[rune]rune{
	'≥': '>', 'µ': 'u', '…': '~', '·': '.', '›': '>', '─': '-', '│': '|', '├': '|', '└': '`',
	'●': '*', '▲': '^', '▼': 'v', '×': 'x',
	'▁': '_', '▂': '.', '▃': ':', '▄': '-', '▅': '=', '▆': '+', '▇': '*', '█': '#', '▓': '%', '▒': '+', '░': '/',
}

func toASCII(r rune) rune {
	if r <= unicode.MaxASCII {
		return r
	}
	if ascii, ok := asciiFor[r]; ok {
		return ascii
	}
	return '?'
}
