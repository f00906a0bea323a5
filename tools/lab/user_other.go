//go:build !linux

package main

import "syscall"

// Elsewhere than on Linux, the JVMs run as the lab does.
func confined() *syscall.SysProcAttr { return nil }

func handOver(string) error { return nil }
