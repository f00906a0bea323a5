// Bench measures Foreshock and its peers one after the other, on one thread,
// and prints a Markdown table. Run it from the root of the repository.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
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
	fmt.Println("| Work | Foreshock | Peer | Peer / Foreshock | Target |\n|-|-|-|-|-|")
	for _, r := range rows {
		if !wanted.MatchString(r.work) {
			continue
		}
		if err := r.print(os.Stdout); err != nil {
			return fmt.Errorf("%s: %w", r.work, err)
		}
	}
	return nil
}
