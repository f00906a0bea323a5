// Command dashboards writes the Grafana dashboards to a directory.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: dashboards DIRECTORY")
	}
	for _, builder := range []*boardBuilder{fleet(), workload(), health()} {
		if err := write(os.Args[1], builder); err != nil {
			log.Fatal(err)
		}
	}
}

func write(directory string, builder *boardBuilder) error {
	board, err := builder.Build()
	if err != nil {
		return err
	}
	for i, panel := range board.Panels {
		panel.Panel.Id = new(uint32(i + 1))
	}
	for i := range board.Links {
		board.Links[i].Placement = nil // the SDK's default hides them in a menu
	}
	content, err := json.MarshalIndent(board, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(directory, *board.Uid+".json"), append(content, '\n'), 0o644)
}
