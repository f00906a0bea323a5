// Command reference brings the generated parts of the docs up to date with the
// code. A part lies between the lines "<!-- generated: NAME -->" and "<!-- end -->".
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
)

var parts = map[string]func() (string, error){
	"commands": commands,
	"settings": settings,
	"series":   seriesTable,
	"causes":   infallible(causesTable),
	"features": infallible(featuresTable),
	"states":   statesTable,
}

func infallible(part func() string) func() (string, error) {
	return func() (string, error) { return part(), nil }
}

var marked = regexp.MustCompile(`(?s)<!-- generated: (\w+) -->\n.*?<!-- end -->`)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: reference REPOSITORY")
	}
	if err := os.Chdir(os.Args[1]); err != nil {
		log.Fatal(err)
	}
	for _, page := range []string{"docs/commands.md", "docs/configuration.md", "docs/series.md"} {
		if err := update(page); err != nil {
			log.Fatalf("%s: %v", page, err)
		}
	}
}

func update(page string) error {
	content, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	var errs []error
	updated := marked.ReplaceAllStringFunc(string(content), func(old string) string {
		name := marked.FindStringSubmatch(old)[1]
		if parts[name] == nil {
			errs = append(errs, fmt.Errorf("there is no part %q", name))
			return old
		}
		text, err := parts[name]()
		errs = append(errs, err)
		return fmt.Sprintf("<!-- generated: %s -->\n\n%s\n\n<!-- end -->", name, strings.TrimSpace(text))
	})
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return os.WriteFile(page, []byte(updated), 0o644)
}

// table returns Markdown with the first row as the heading.
func table(rows [][]string) string {
	var out strings.Builder
	for i, row := range rows {
		for _, cell := range row {
			out.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		out.WriteString("|\n")
		if i == 0 {
			out.WriteString(strings.Repeat("|-", len(row)) + "|\n")
		}
	}
	return out.String()
}

func code(text string) string { return "`" + text + "`" }

// sentence makes one line of a comment, with a capital and a full stop.
func sentence(text string) string {
	if text = strings.Join(strings.Fields(text), " "); text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}
