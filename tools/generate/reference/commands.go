package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// commands shows the binary's own help, for itself and each command in the first group that it lists.
func commands() (string, error) {
	directory, err := os.MkdirTemp("", "foreshock-reference")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(directory)
	program := filepath.Join(directory, "foreshock")
	if _, err := output("go", "build", "-ldflags=-s -w", "-o", program, "./cmd/foreshock"); err != nil {
		return "", err
	}

	help, err := output(program, "--help")
	if err != nil {
		return "", err
	}
	const section = "## %s\n\n```text\n%s```\n\n"
	text := fmt.Sprintf(section, "foreshock", help)
	_, list, _ := strings.Cut(help, "Commands:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	for _, match := range regexp.MustCompile(`(?m)^  (\S+)`).FindAllStringSubmatch(list, -1) {
		if help, err = output(program, "help", match[1]); err != nil {
			return "", err
		}
		text += fmt.Sprintf(section, "foreshock "+match[1], help)
	}
	return text, nil
}

func output(program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	text, err := cmd.Output()
	return string(text), err
}
