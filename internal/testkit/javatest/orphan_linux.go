package javatest

import "syscall"

// dieWithParent ends the JVM even if the test binary panics and runs no cleanup.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
