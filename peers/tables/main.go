// Tables turns the output of `go test -bench` into one Markdown table for each benchmark.
package main

import (
	"bufio"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

type table struct {
	name    string
	columns []string
	rows    []row
}

type row struct {
	name   string
	values map[string]string
}

var result = regexp.MustCompile(`^Benchmark([^/\s]+?)(?:/(\S+?))?(?:-\d+)?\s+\d+\s+(.+)$`)

func main() {
	var tables []*table
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		match := result.FindStringSubmatch(input.Text())
		if match == nil {
			fmt.Fprintln(os.Stderr, input.Text())
			continue
		}
		if len(tables) == 0 || tables[len(tables)-1].name != match[1] {
			tables = append(tables, &table{name: match[1]})
		}
		t, r := tables[len(tables)-1], row{match[2], map[string]string{}}
		for pair := range slices.Chunk(strings.Fields(match[3]), 2) {
			if r.values[pair[1]] = pair[0]; !slices.Contains(t.columns, pair[1]) {
				t.columns = append(t.columns, pair[1])
			}
		}
		t.rows = append(t.rows, r)
	}
	for _, t := range tables {
		fmt.Printf("### %s\n\n| | %s |\n|---|%s\n", t.name, strings.Join(t.columns, " | "), strings.Repeat("--:|", len(t.columns)))
		for _, r := range t.rows {
			fmt.Print("| ", r.name)
			for _, column := range t.columns {
				fmt.Print(" | ", r.values[column])
			}
			fmt.Println(" |")
		}
		fmt.Println()
	}
}
