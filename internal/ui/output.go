package ui

// Output is what a program run by the console has printed.
type Output interface {
	// Lines returns the latest lines, oldest first.
	Lines() []string
}

// outputPage follows the end of the output, until the user scrolls up.
type outputPage struct {
	output Output
	// back is how many lines the last one shown is from the end.
	back int
}

func (*outputPage) title() string   { return "Output" }
func (*outputPage) open(*view) page { return nil }
func (*outputPage) click(_, _ int)  {}
func (p *outputPage) move(by int)   { p.back = max(p.back-by, 0) }

func (p *outputPage) status() line {
	if p.back == 0 {
		return styled("following", dim)
	}
	return styled("G follows the end", dim)
}

func (p *outputPage) render(_ *view, width, height int) (lines []line) {
	all := p.output.Lines()
	if len(all) == 0 {
		return []line{styled("The program has printed nothing.", dim)}
	}
	p.back = min(p.back, max(len(all)-height, 0))
	end := len(all) - p.back
	for _, text := range all[max(end-height, 0):end] {
		lines = append(lines, styled(text, plain).fit(width))
	}
	return lines
}
