// Package socket places and finds the private Unix sockets of instrumented processes.
package socket

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// DirVariable names the environment variable that moves the sockets.
const DirVariable = "GOCONSOLE_DIR"

const suffix = ".sock"

// Dir returns the directory that holds this user's sockets.
func Dir() string { return dirFor(os.Getenv(DirVariable), os.TempDir(), os.Getuid()) }

func dirFor(chosen, temp string, uid int) string {
	if chosen == "" {
		chosen = temp
	}
	// Always a directory of our own, so that the chosen one may be shared.
	return filepath.Join(chosen, "goconsole-"+strconv.Itoa(uid))
}

// Path returns where the process with the given pid listens.
func Path(pid int) string { return filepath.Join(Dir(), strconv.Itoa(pid)+suffix) }

// Listen opens this process's socket.
func Listen() (net.Listener, error) {
	if err := os.MkdirAll(Dir(), 0o700); err != nil {
		return nil, fmt.Errorf("%w; set %s to a writable directory", err, DirVariable)
	}
	// Listing also clears out what dead processes left, one with our pid included.
	if _, err := List(); err != nil {
		return nil, err
	}
	return net.Listen("unix", Path(os.Getpid()))
}

// List returns the pids that are listening, and removes the sockets of those that are gone.
func List() ([]int, error) {
	if err := checkDir(Dir(), os.Getuid()); errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(Dir())
	if err != nil {
		return nil, err
	}
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), suffix))
		if err == nil && entry.Type() == os.ModeSocket && isLive(Path(pid)) {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids, nil
}

// isLive connects rather than looks for the pid, which may be another container's.
func isLive(path string) bool {
	conn, err := net.DialTimeout("unix", path, time.Second)
	if errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(path) // the next listing tries again
	}
	return err == nil && conn.Close() == nil
}

// Find returns the socket of a process. On Linux that includes one of another
// user, or in a container, if we may look inside it.
func Find(pid int) (string, error) {
	path, uid := Path(pid), os.Getuid()
	if _, err := os.Stat(path); err != nil {
		var found bool
		if path, uid, found = findThroughProc(pid); !found {
			return "", err
		}
	}
	return path, checkDir(filepath.Dir(path), uid)
}

var (
	statusUID = regexp.MustCompile(`(?m)^Uid:\t(\d+)`)
	// The last of these is the pid that the process knows itself by.
	statusPID = regexp.MustCompile(`(?m)^NSpid:.*\t(\d+)$`)
)

func findThroughProc(pid int) (path string, uid int, found bool) {
	proc := "/proc/" + strconv.Itoa(pid)
	status, _ := os.ReadFile(proc + "/status")
	environment, _ := os.ReadFile(proc + "/environ")
	owner, ownPID := statusUID.FindSubmatch(status), statusPID.FindSubmatch(status)
	if owner == nil || ownPID == nil {
		return "", 0, false
	}
	variables := map[string]string{}
	for entry := range strings.SplitSeq(string(environment), "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	uid, _ = strconv.Atoi(string(owner[1]))
	path = filepath.Join(proc, "root", dirFor(variables[DirVariable], cmp.Or(variables["TMPDIR"], "/tmp"), uid), string(ownPID[1])+suffix)
	_, err := os.Stat(path)
	return path, uid, err == nil
}
