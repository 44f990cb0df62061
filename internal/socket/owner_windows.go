package socket

import "os"

// checkDir returns an error unless dir exists. On Windows it inherits the
// access list of the user's own temporary directory.
func checkDir(dir string, _ int) error {
	_, err := os.Lstat(dir)
	return err
}

// Exists reports whether there is a process with the given pid.
func Exists(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}
