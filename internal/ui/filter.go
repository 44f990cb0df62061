package ui

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var columnTerm = regexp.MustCompile(`^([a-z][a-z0-9/-]*)(:|>=|<=|>|<|=)(.*)$`)

// parseFilter reads terms that must all hold. A term is text or a regular
// expression, or a test of one column such as state:idle or busy>100ms, and
// "!" before it inverts it.
func parseFilter[R any](query string, columns []column[R]) (func(*view, R) bool, error) {
	var terms []func(*view, R) bool
	for word := range strings.FieldsSeq(query) {
		word, invert := strings.CutPrefix(word, "!")
		term, err := parseTerm(word, columns)
		if err != nil {
			return nil, err
		}
		if term != nil {
			terms = append(terms, func(v *view, row R) bool { return term(v, row) != invert })
		}
	}
	return func(v *view, row R) bool {
		for _, term := range terms {
			if !term(v, row) {
				return false
			}
		}
		return true
	}, nil
}

// parseTerm returns nil for a term that is still being typed.
func parseTerm[R any](word string, columns []column[R]) (func(*view, R) bool, error) {
	if word == "" {
		return nil, nil
	}
	if parts := columnTerm.FindStringSubmatch(strings.ToLower(word)); parts != nil {
		if i := slices.IndexFunc(columns, func(c column[R]) bool { return c.name == parts[1] }); i >= 0 {
			return parseColumnTerm(&columns[i], parts[2], parts[3])
		}
		if parts[2] != ":" {
			return nil, fmt.Errorf("there is no column %q here", parts[1])
		}
	}
	matches := matcher(word)
	id, idErr := strconv.ParseFloat(word, 64)
	return func(v *view, row R) bool {
		for i := range columns {
			c := &columns[i]
			if c.text != nil && matches(c.text(v, row)) || idErr == nil && c.unit == identity && c.number(v, row) == id {
				return true
			}
		}
		return false
	}, nil
}

func parseColumnTerm[R any](c *column[R], operator, operand string) (func(*view, R) bool, error) {
	switch {
	case operand == "":
		return nil, nil
	case c.text != nil && operator != ":" && operator != "=":
		return nil, fmt.Errorf("%s is text: write %s:%s", c.name, c.name, operand)
	case c.text != nil:
		matches := matcher(operand)
		return func(v *view, row R) bool { return matches(c.text(v, row)) }, nil
	}
	limit, err := c.unit.parse(operand)
	if err != nil {
		return nil, fmt.Errorf("%s needs a figure like %s", c.name, c.unit.format(c.unit.example()))
	}
	below, above, equal := strings.Contains(operator, "<"), strings.Contains(operator, ">"), strings.ContainsAny(operator, ":=")
	return func(v *view, row R) bool {
		n := c.number(v, row)
		return below && n < limit || above && n > limit || equal && n == limit
	}, nil
}

func (u unit) parse(text string) (float64, error) {
	switch u {
	case duration:
		d, err := time.ParseDuration(text)
		return float64(d), err
	case percent:
		n, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
		return n / 100, err
	default:
		return strconv.ParseFloat(strings.NewReplacer("k", "e3", "m", "e6", "g", "e9").Replace(text), 64)
	}
}

func (u unit) example() float64 {
	switch u {
	case duration:
		return float64(100 * time.Millisecond)
	case percent:
		return 0.1
	default:
		return 100
	}
}

// matcher takes word both as it stands and as a regular expression, since
// names such as (*conn).serve are full of its syntax. It remembers its
// answers, because thousands of rows share one name.
func matcher(word string) func(string) bool {
	pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(word) + "|" + word)
	if err != nil {
		pattern = regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(word, "")))
	}
	answers := map[string]bool{"": false}
	return func(text string) bool {
		answer, known := answers[text]
		if !known {
			answer = pattern.MatchString(text)
			answers[text] = answer
		}
		return answer
	}
}
