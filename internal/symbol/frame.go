// Package symbol reads meaning from the names in a stack: whose code a frame
// is, what a goroutine is waiting on, and what people would call a function.
package symbol

import (
	"path"
	"regexp"
	"strconv"
	"strings"
)

const ownModule = "github.com/goconsole/goconsole/"

// The files that `console run` and `console test` add to a program's packages.
const (
	StubFile     = "0_goconsole.go"
	TestStubFile = "0_goconsole_test.go"
)

// Code says whose a function is. Higher values are nearer to the user.
type Code uint8

// The owners of code.
const (
	Runtime Code = iota
	Standard
	Goconsole
	Library
	Application
)

// Frame is one call in a stack.
type Frame struct {
	Function string
	File     string
	Line     uint32
	Code     Code
}

// NewFrame works out the Code of a frame.
func NewFrame(function, file string, line uint32) Frame {
	return Frame{function, file, line, codeOf(function, file)}
}

// Module paths need not have a dot, so only a list tells "myapp/db" from "net/http".
var standardRoots = setOf(`archive bufio bytes cmp compress container context crypto database debug
	embed encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime
	net os path plugin reflect regexp runtime simd slices sort strconv strings structs sync syscall
	testing text time unicode unique unsafe uuid vendor weak`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func codeOf(function, file string) Code {
	pkg := Package(function)
	root, _, _ := strings.Cut(pkg, "/")
	own, isOwn := strings.CutPrefix(pkg, ownModule)
	switch {
	case strings.HasSuffix(file, ".rs"):
		return Application
	case pkg == "", pkg == "runtime", pkg == "runtime/trace", strings.HasPrefix(pkg, "internal/runtime/"):
		return Runtime
	case standardRoots[root]:
		return Standard
	case path.Base(file) == StubFile || path.Base(file) == TestStubFile:
		return Goconsole
	case isOwn && !strings.HasPrefix(own, "cmd/") && !strings.HasSuffix(file, "_test.go"):
		return Goconsole
	case pkg != "main" && (strings.Contains(file, "@v") || strings.Contains(file, "/vendor/")):
		return Library
	default:
		return Application
	}
}

// Package returns the import path in a function's full name.
func Package(function string) string {
	name, _, _ := strings.Cut(function, "[")
	slash := strings.LastIndexByte(name, '/') + 1
	dot := strings.IndexByte(name[slash:], '.')
	if dot < 0 {
		return ""
	}
	return name[:slash+dot]
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// Short names a function as its callers would write it, without the path.
func Short(function string) string {
	pkg := Package(function)
	if pkg == "" {
		return function
	}
	// The linker escapes the dots in the last element of a path.
	name := strings.ReplaceAll(path.Base(majorVersion.ReplaceAllString(pkg, "")), "%2e", ".")
	return name + function[len(pkg):]
}

// Place is the file's name and the line, as in "cache.go:41".
func (f *Frame) Place() string {
	if f == nil || f.File == "" {
		return ""
	}
	return path.Base(f.File) + ":" + strconv.Itoa(int(f.Line))
}

// Path is Place with the whole path.
func (f *Frame) Path() string {
	if f == nil || f.File == "" {
		return ""
	}
	return f.File + ":" + strconv.Itoa(int(f.Line))
}

// Stack lists frames, innermost first.
type Stack []*Frame

// Location returns the innermost frame outside the standard library, or else
// the innermost that is not plumbing, or else the innermost. It is nil only for
// an empty stack.
func (s Stack) Location() *Frame { return s.innermost(Library, Standard, Runtime) }

// AppLocation is Location, but looks past libraries where it can.
func (s Stack) AppLocation() *Frame { return s.innermost(Application, Library, Standard, Runtime) }

func (s Stack) innermost(preferred ...Code) *Frame {
	for _, least := range preferred {
		for _, f := range s {
			if f.Code >= least && (least != Standard || !f.IsPlumbing()) {
				return f
			}
		}
	}
	return nil
}

// Has reports whether any function in s starts with one of the prefixes.
func (s Stack) Has(prefixes ...string) bool {
	for _, f := range s {
		if hasAnyPrefix(f.Function, prefixes) {
			return true
		}
	}
	return false
}

func hasAnyPrefix(s string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// Lines writes each frame as "function file:line".
func (s Stack) Lines() []string {
	lines := make([]string, len(s))
	for i, f := range s {
		lines[i] = Short(f.Function) + " " + f.Path()
	}
	return lines
}
