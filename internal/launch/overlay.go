package launch

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// listed is what `go list` says of a package.
type listed struct {
	Name, ImportPath, Dir     string
	DepOnly                   bool
	TestGoFiles, XTestGoFiles []string
	Module                    *struct{ Main bool }
}

func list(ctx context.Context, flags goFlags, messages io.Writer, args ...string) (packages []listed, err error) {
	flags = flags.only("tags", "mod", "modfile", "race", "msan", "asan", "overlay", "buildvcs")
	cmd := exec.CommandContext(ctx, "go", slices.Concat([]string{"list", "-json=Name,ImportPath,Dir,DepOnly,TestGoFiles,XTestGoFiles,Module"}, flags, args)...)
	cmd.Stderr = messages
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: go list: %w", args[len(args)-1], err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More() && err == nil; {
		packages = append(packages, listed{})
		err = decoder.Decode(&packages[len(packages)-1])
	}
	return packages, err
}

// overlay adds files to a build, without touching the user's tree.
type overlay struct {
	Replace map[string]string
	dir     string
}

// newOverlay starts from the user's own, if they gave one.
func newOverlay(dir string, flags goFlags) (*overlay, error) {
	o := &overlay{Replace: map[string]string{}, dir: dir}
	path := flags.value("overlay")
	if path == "" {
		return o, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return o, json.Unmarshal(text, o)
}

func (o *overlay) add(path string, data stubData) error {
	var text bytes.Buffer
	if err := stub.Execute(&text, data); err != nil {
		return err
	}
	o.Replace[path] = filepath.Join(o.dir, "stub"+strconv.Itoa(len(o.Replace)))
	return os.WriteFile(o.Replace[path], text.Bytes(), 0o600)
}

// flags returns those that make the go command use the overlay. They go after the user's.
func (o *overlay) flags(user goFlags) (goFlags, error) {
	path := filepath.Join(o.dir, "overlay.json")
	text, err := json.Marshal(o)
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	return goFlags{"-overlay=" + path, "-ldflags=" + strings.TrimSpace(user.value("ldflags")+" -checklinkname=0")}, err
}
