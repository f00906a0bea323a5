// Bench measures Foreshock and its peers one after the other, and prints
// Markdown tables. Run it from the root of the repository.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"strings"
)

var (
	interpreter = flag.String("python", "python3", "a Python with onnx, onnxruntime, pytorch and scikit-learn")
	only        = flag.String("only", "", "measure only the work that matches this regular expression")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	if err := printTable(os.Stdout, wanted, targets, "Work", "Foreshock", "Peer", "Peer / Foreshock", "Target"); err != nil {
		return err
	}
	return printTable(os.Stdout, wanted, interfaces, "Interface", "Small input", "Time", "Large input", "Time")
}

// printTable prints each wanted row as soon as it is measured.
func printTable[R row](w io.Writer, wanted *regexp.Regexp, rows []R, header ...string) error {
	fmt.Fprintf(w, "\n| %s |\n|%s\n", strings.Join(header, " | "), strings.Repeat("-|", len(header)))
	for _, r := range rows {
		if !wanted.MatchString(r.title()) {
			continue
		}
		cells, err := r.measure()
		if err != nil {
			return fmt.Errorf("%s: %w", r.title(), err)
		}
		fmt.Fprintf(w, "| %s | %s |\n", r.title(), strings.Join(cells, " | "))
	}
	return nil
}
