// Package format writes figures and foreign text for people to read.
package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Duration writes d to three significant figures, or in two units from a minute up.
func Duration(d time.Duration) string {
	switch {
	case d <= 0:
		return "0"
	case d < time.Minute:
		return scaled(float64(d), 1000, "ns", "µs", "ms", "s")
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < 100*time.Hour:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	default:
		return fmt.Sprintf("%dd%02dh", d/(24*time.Hour), d%(24*time.Hour)/time.Hour)
	}
}

// Count writes n in full up to 99,999, and to three significant figures beyond.
func Count(n int64) string {
	if n < 100_000 {
		return strconv.FormatInt(n, 10)
	}
	return Rate(float64(n))
}

// Rate writes v to three significant figures.
func Rate(v float64) string { return scaled(v, 1000, "", "k", "M", "G", "T") }

// Bytes writes a size to three significant figures.
func Bytes(n int64) string { return scaled(float64(n), 1024, " B", " KiB", " MiB", " GiB", " TiB") }

func scaled(v, step float64, units ...string) string {
	for len(units) > 1 && v >= 999.5 {
		v, units = v/step, units[1:]
	}
	scale := 100.0
	if v >= 99.95 {
		scale = 1
	} else if v >= 9.995 {
		scale = 10
	}
	return strconv.FormatFloat(math.Round(v*scale)/scale, 'f', -1, 64) + units[0]
}

// Percent writes a share, where 1 is 100%.
func Percent(share float64) string {
	switch {
	case share <= 0:
		return "0%"
	case share < 0.0005:
		return "<0.1%"
	case share < 0.0995:
		return fmt.Sprintf("%.1f%%", 100*share)
	default:
		return fmt.Sprintf("%.0f%%", 100*share)
	}
}

// Share divides part by whole, and gives 0 for an empty whole.
func Share[T ~int64](part, whole T) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// AtLeast marks a figure as a lower bound, if it is one.
func AtLeast(partial bool, figure string) string {
	if partial {
		return "≥" + figure
	}
	return figure
}

// Plural writes a count and its noun.
func Plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Text makes text from a target safe for a terminal. Control characters, and
// those that reorder or hide what is around them, are shown as Go escapes.
func Text(s string) string {
	if strings.IndexFunc(s, isUnsafe) < 0 {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if isUnsafe(r) && r != unicode.ReplacementChar {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isUnsafe(r rune) bool {
	const zeroWidthJoiner = '\u200d' // part of many emoji
	return r == unicode.ReplacementChar || !unicode.IsGraphic(r) && r != zeroWidthJoiner
}

// Observed writes the share of time that was traced. It says 100% only of all of it.
func Observed(observed, elapsed time.Duration) string {
	share := Share(observed, elapsed)
	if observed < elapsed && share > 0.99 {
		return ">99%"
	}
	return Percent(share)
}

// ParseShare reads "5%" or "0.05", and reports whether it is above 0 and up to 1.
func ParseShare(text string) (float64, bool) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		share /= 100
	}
	return share, err == nil && share > 0 && share <= 1
}

// Clip cuts s to at most limit bytes, and shows that it has.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	const ellipsis = "…"
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}
