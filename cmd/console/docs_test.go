package main_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goconsole/goconsole/internal/testkit"
	"github.com/goconsole/goconsole/internal/warn"
)

var commands = []string{"list", "run", "test", "report", "record", "export", "config"}

func TestTheManualHasTheHelp(t *testing.T) {
	page := "# Commands\n\nThis is what `--help` prints. The flags of `console` itself apply to every command.\n\n```\n" + console(t, "--help").Stdout + "```\n"
	for _, command := range commands {
		help, _, _ := strings.Cut(console(t, command, "--help").Stdout, "\nGlobal Flags:")
		page += "\n## " + command + "\n\n```\n" + help + "```\n"
	}
	testkit.Golden(t, "../../docs/commands.md", page)
}

func manual(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	testkit.Must(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		pages[path] = string(testkit.Read(t, path))
	}
	return pages
}

// With --help, a command reads and checks its flags, and does nothing else.
func TestTheManualsCommandsAreValid(t *testing.T) {
	lines, words := regexp.MustCompile(`(?m)^ *(?:\w+=\S+ +)*(?:go run \./cmd/)?console( [^#>|\n]*)`), regexp.MustCompile(`'[^']*'|\S+`)
	scenarios, checked := strings.Fields(testkit.Run(t, testkit.Demo(t), "--list").Stdout), map[string]bool{}
	for path, text := range manual(t) {
		for _, block := range regexp.MustCompile("(?s)```sh\n.*?```|Examples:\n.*?\n\n").FindAllString(text, -1) {
			for _, line := range lines.FindAllStringSubmatch(block, -1) {
				var args []string
				for _, word := range words.FindAllString(line[1], -1) {
					args = append(args, strings.Trim(word, "'"))
				}
				if len(args) == 0 || checked[line[1]] {
					continue
				}
				checked[line[1]] = true
				if at := slices.Index(args, "./cmd/demo-app"); at >= 0 && slices.ContainsFunc(args[at+1:], func(s string) bool { return !slices.Contains(scenarios, s) }) {
					t.Errorf("%s: console%s names no scenario", path, line[1])
				}
				if result := console(t, slices.Insert(args, 1, "--help")...); result.Status != 0 {
					t.Errorf("%s: console%s: %s", path, line[1], result.Stderr)
				}
			}
		}
	}
	if len(checked) < 30 {
		t.Errorf("only %d commands were found", len(checked))
	}
}

func TestTheManualIsWhole(t *testing.T) {
	pages := manual(t)
	for path, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	for _, kind := range warn.Kinds() {
		if !strings.Contains(pages["../../docs/warnings.md"], "| `"+string(kind)+"` |") {
			t.Errorf("%s is not in the table of rules", kind)
		}
	}
	example := regexp.MustCompile("(?s)```toml\n(.*?)```").FindStringSubmatch(pages["../../docs/console.md"])[1]
	if result := console(t, "config", "--config", testkit.Write(t, "config.toml", []byte(example))); !strings.Contains(result.Stdout, "growth = 100") {
		t.Errorf("%+v", result)
	}
}

func TestVersionAndCompletion(t *testing.T) {
	if version := console(t, "--version").Stdout; !strings.Contains(version, "built with go1.") {
		t.Error(version)
	}
	subject := testkit.Start(t, testkit.Instrumented(t))
	for want, args := range map[string][]string{subject.Target + "\tsubject": {"report", ""}, "never-yielded": {"report", "--fail-on", ""}} {
		if offers := console(t, append([]string{"__complete"}, args...)...).Stdout; !strings.Contains(offers, want) {
			t.Errorf("%v: %s", args, offers)
		}
	}
}
