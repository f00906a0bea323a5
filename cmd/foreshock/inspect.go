package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/foreshock/foreshock/detectors"
	"github.com/foreshock/foreshock/internal/preset"
	modelstore "github.com/foreshock/foreshock/model-store"
)

func newInspectCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "inspect PATH",
		Short:   "Describe stored models",
		Long:    "Checks and describes a model file, or every one in a directory.",
		Example: "  foreshock inspect ~/.local/state/foreshock/models",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one model file, or one directory of them; see foreshock inspect --help")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			paths := args
			if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
				if paths, err = modelFiles(args[0]); err != nil {
					return err
				}
			}
			var errs []error
			for _, path := range paths {
				m, err := readModel(path)
				if err == nil {
					err = printModel(cmd.OutOrStdout(), path, m)
				}
				errs = append(errs, err)
			}
			return errors.Join(errs...)
		},
	}
}

// modelFiles lists the models in a directory, which must have some.
func modelFiles(directory string) (paths []string, err error) {
	entries, err := os.ReadDir(directory)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), modelstore.ModelSuffix) {
			paths = append(paths, filepath.Join(directory, entry.Name()))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no models; make some with foreshock train --models", directory)
	}
	return paths, nil
}

// modelFile is a model, and whether it had to be migrated.
type modelFile struct {
	*modelstore.Model
	migrated bool
}

func readModel(path string) (modelFile, error) {
	content, err := modelstore.ReadFile(path)
	if err != nil {
		return modelFile{}, err
	}
	m, err := modelstore.DecodeModel(content)
	if err != nil {
		return modelFile{}, fmt.Errorf("%s: %w", path, err)
	}
	return modelFile{m, modelstore.IsMigrated(content)}, nil
}

func printModel(out io.Writer, path string, m modelFile) error {
	d := m.Detector.Structure()
	units := "binary"
	if d.RBM.Gaussian {
		units = "Gaussian"
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s\n", path)
	fmt.Fprintf(w, "  for\t%s\n", m.Group)
	fmt.Fprintf(w, "  preset\t%s\n", preset.Of(m.Detector))
	fmt.Fprintf(w, "  trained on\t%d samples from %s to %s\n", m.Samples, m.From.Format(time.RFC3339), m.To.Format(time.RFC3339))
	fmt.Fprintf(w, "  step\t%v\n", m.Step)
	if m.migrated {
		fmt.Fprintln(w, "  migrated\tfrom format version 1, on every load; train it again to have it watch every signal")
	}
	fmt.Fprintf(w, "  lstm\t%d steps, %d x %d cells, %d heads\n", d.LSTM.Shape.Steps, d.LSTM.Shape.Layers, d.LSTM.Shape.Cells, len(d.LSTM.Heads))
	fmt.Fprintf(w, "  rbm\t%d %s visible and %d hidden units\n", d.RBM.Visible, units, d.RBM.Hidden)
	fmt.Fprintf(w, "  kmeans\t%d clusters\n\n", d.KMeans.K)

	fmt.Fprintln(w, "  feature\thealthy from\tto\twatched for")
	for j, in := range d.Inputs {
		fmt.Fprintf(w, "  %s\t%.4g\t%.4g\t%s\n", in.Name, d.Scales[j].Low, d.Scales[j].High, watchedFor(d, j))
	}
	fmt.Fprintln(w)
	return w.Flush()
}

func watchedFor(d *detectors.Parts, input int) string {
	switch in := d.Inputs[input]; {
	case d.Load != nil && d.Load.Input == input:
		return "context, as the load"
	case in.Harm == detectors.Harmless:
		return "context"
	case in.Harm == detectors.Change:
		return "any change"
	case in.FollowsLoad && d.Load != nil:
		return "a rise, allowing for more " + d.Inputs[d.Load.Input].Name
	default:
		return "a rise"
	}
}
