package main

import (
	"os"
	"syscall"
)

// nobody is the user and group of the JVMs if the lab is root, which OpenSearch refuses to be.
const nobody = 65534

// confined also ends a JVM if the lab is killed, and gives it a session of its
// own: Linux shares the processors out by session before it looks at niceness.
func confined() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setsid: true}
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attributes
}

// handOver lets the JVMs write in a directory.
func handOver(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(dir, nobody, nobody)
}
