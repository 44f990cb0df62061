package ui

import (
	"math"
	"slices"
	"strings"

	"github.com/goconsole/goconsole/internal/format"
	"github.com/goconsole/goconsole/internal/measure"
)

var levels = []rune(" ▁▂▃▄▅▆▇█")

// stateGlyphs differ in shape, so that bars can be read without colour.
var stateGlyphs = [...]string{measure.Running: "█", measure.Scheduled: "▒", measure.Idle: "·", measure.Syscall: "▓"}

// sparkline draws the last width values, scaled to their maximum or to floor if that is higher.
func sparkline(values []float64, width int, floor float64) string {
	values = values[max(0, len(values)-width):]
	top := slices.Max(append(slices.Clip(values), floor))
	bars := make([]rune, len(values))
	for i, v := range values {
		bars[i] = level(v / top)
	}
	return strings.Repeat(" ", max(width-len(values), 0)) + string(bars)
}

// level is the bar for a share of the full height. Only nothing is blank.
func level(share float64) rune {
	if share > 0 {
		return levels[int(math.Ceil(min(share, 1)*8))]
	}
	return ' '
}

// shareBar divides width cells among the states by their time.
func shareBar(c *measure.Counters, width int) (bar line) {
	var sum float64
	drawn := 0
	for _, state := range []measure.State{measure.Running, measure.Scheduled, measure.Syscall, measure.Idle} {
		sum += max(format.Share(c.Time[state], c.Total()), 0)
		end := min(int(math.Round(sum*float64(width))), width)
		bar, drawn = bar.add(strings.Repeat(stateGlyphs[state], end-drawn), stateStyles[state]), end
	}
	return bar
}

// histogram draws h with its percentiles.
func histogram(h *measure.Histogram, width int) []line {
	const height = 3
	first, end := h.Range()
	if first == end {
		return []line{styled("none has ended yet", dim)}
	}
	summary := styled(format.Count(h.Count())+" seen", plain)
	for _, q := range []struct {
		name  string
		value float64
	}{{"p50", .5}, {"p90", .9}, {"p99", .99}, {"max", 1}} {
		summary = summary.add("  "+q.name+" ", dim).add(format.Duration(h.Quantile(q.value)), plain)
	}

	perBar := (end - first + width - 1) / max(width, 1)
	cellsPerBar := min(max(width/(end-first), 1), 3)
	var bars []float64
	for buckets := range slices.Chunk(h[first:end], max(perBar, 1)) {
		var count int64
		for _, n := range buckets {
			count += n
		}
		bars = append(bars, slices.Repeat([]float64{float64(count)}, cellsPerBar)...)
	}
	lines, top := []line{summary}, slices.Max(bars)
	for row := height - 1; row >= 0; row-- {
		cells := make([]rune, len(bars))
		for i, v := range bars {
			cells[i] = level(v/top*height - float64(row))
		}
		lines = append(lines, styled(string(cells), accent))
	}
	low, high := styled(format.Duration(measure.BucketStart(first))+" ", dim), styled(format.Duration(measure.BucketStart(end)), dim)
	return append(lines, low.join(blanks(len(bars)-low.width()-high.width())).join(high))
}
