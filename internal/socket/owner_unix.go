//go:build unix

package socket

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// checkDir returns an error unless dir is a real directory that only uid can enter.
func checkDir(dir string, uid int) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	switch {
	case !info.IsDir():
		return fmt.Errorf("%s is not a directory; remove it, or set %s", dir, DirVariable)
	case int(stat.Uid) != uid:
		return fmt.Errorf("%s belongs to user %d; remove it, or set %s", dir, stat.Uid, DirVariable)
	case info.Mode().Perm()&0o077 != 0:
		return fmt.Errorf("%s is open to other users; run chmod 700 on it", dir)
	}
	return nil
}

// Exists reports whether there is a process with the given pid.
func Exists(pid int) bool { return pid > 0 && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }
