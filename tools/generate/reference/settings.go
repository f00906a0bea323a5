package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"reflect"
	"regexp"
	"strings"
	"time"

	"go.opentelemetry.io/collector/component"

	"github.com/foreshock/foreshock/connector/foreshockconnector"
	"github.com/foreshock/foreshock/exporter/foreshockprometheusexporter"
	"github.com/foreshock/foreshock/processor/foreshockrouteprocessor"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver"
	"github.com/foreshock/foreshock/receiver/foreshockpromqlreceiver"
)

// borrowed has the settings worth listing among the many that come with the Collector's own structs.
var borrowed = map[string]map[string]string{
	"ServerConfig": {"endpoint": "Where to listen. `tls`, `auth` and the rest of the Collector's `confighttp` server settings also apply."},
	"ClientConfig": {"endpoint": "The server's URL. `tls`, `headers`, `auth` and the rest of the Collector's `confighttp` client settings also apply."},
	"ControllerConfig": {
		"collection_interval": "The time between two readings.",
		"initial_delay":       "The wait before the first.",
	},
}

// settings lists those of each Foreshock component in the binary.
func settings() (string, error) {
	// No default may show the machine that this runs on.
	if err := errors.Join(os.Setenv("XDG_STATE_HOME", "~/.local/state"), os.Unsetenv("STATE_DIRECTORY")); err != nil {
		return "", err
	}
	var out strings.Builder
	err := errors.Join(
		describe(&out, "connector", foreshockconnector.NewFactory()),
		describe(&out, "exporter", foreshockprometheusexporter.NewFactory()),
		describe(&out, "receiver", foreshockjvmreceiver.NewFactory(), foreshockpromqlreceiver.NewFactory()),
		describe(&out, "processor", foreshockrouteprocessor.NewFactory()))
	return out.String(), err
}

func describe(out *strings.Builder, kind string, factories ...component.Factory) error {
	for _, factory := range factories {
		name, config := factory.Type(), reflect.Indirect(reflect.ValueOf(factory.CreateDefaultConfig()))
		rows, err := settingRows(config, "")
		if err != nil {
			return err
		}
		text := "It has no settings.\n"
		if len(rows) > 0 {
			text = table(append([][]string{{"Setting", "Default", "Meaning"}}, rows...))
		}
		fmt.Fprintf(out, "## The `%s` %s\n\n%s\n", name, kind, text)
	}
	return nil
}

func keyOf(field reflect.StructField) (key string, squashed bool) {
	key, options, _ := strings.Cut(field.Tag.Get("mapstructure"), ",")
	return key, strings.Contains(options, "squash")
}

func settingRows(config reflect.Value, prefix string) (rows [][]string, err error) {
	comments, err := fieldComments(config.Type())
	if err != nil {
		return nil, err
	}
	previous := ""
	for field, value := range config.Fields() {
		key, squashed := keyOf(field)
		switch {
		case !field.IsExported() || key == "-":
		case squashed && !ours(field.Type):
			rows = append(rows, borrowedRows(value, prefix, borrowed[field.Type.Name()])...)
		case value.Kind() == reflect.Struct && ours(field.Type):
			within := prefix
			if !squashed {
				within += key + "."
			}
			inner, err := settingRows(value, within)
			if err != nil {
				return nil, err
			}
			rows = append(rows, inner...)
		case len(rows) > 0 && comments[field.Name] != "" && comments[field.Name] == previous:
			shared := rows[len(rows)-1]
			shared[0], shared[1] = shared[0]+", "+code(prefix+key), shared[1]+", "+show(value)
		default:
			if comments[field.Name] == "" {
				log.Printf("%v.%s has no comment, so the docs do not explain %s", config.Type(), field.Name, prefix+key)
			}
			rows = append(rows, []string{code(prefix + key), show(value), meaning(comments[field.Name], field.Name, config.Type())})
		}
		previous = comments[field.Name]
		if value.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct && ours(field.Type.Elem()) {
			inner, err := settingRows(reflect.Zero(field.Type.Elem()), prefix+key+"[].")
			if err != nil {
				return nil, err
			}
			rows = append(rows, inner...)
		}
	}
	return rows, nil
}

func borrowedRows(config reflect.Value, prefix string, meanings map[string]string) (rows [][]string) {
	for field, value := range config.Fields() {
		if key, squashed := keyOf(field); squashed {
			rows = append(rows, borrowedRows(value, prefix, meanings)...)
		} else if meanings[key] != "" {
			rows = append(rows, []string{code(prefix + key), show(value), meanings[key]})
		}
	}
	return rows
}

func word(name string) *regexp.Regexp { return regexp.MustCompile(`\b` + name + `\b`) }

// meaning turns a field's comment into one about the setting.
func meaning(comment, name string, owner reflect.Type) string {
	comment = strings.Join(strings.Fields(comment), " ")
	if rest, ok := strings.CutPrefix(comment, name+" "); ok && !strings.HasPrefix(rest, "and ") {
		comment = strings.TrimPrefix(strings.TrimPrefix(rest, "is "), "are ")
	}
	for field := range owner.Fields() {
		if key, _ := keyOf(field); key != "" {
			comment = word(field.Name).ReplaceAllLiteralString(comment, code(key))
		}
	}
	return sentence(comment)
}

var idleUnits = regexp.MustCompile(`(h)0m0s$|(m)0s$`)

// show spells a default as a config would.
func show(value reflect.Value) string {
	switch kind := value.Kind(); {
	case value.Type() == reflect.TypeFor[time.Duration]():
		return code(idleUnits.ReplaceAllString(fmt.Sprint(value), "$1$2"))
	case kind == reflect.Bool, value.CanInt(), value.CanUint(), value.CanFloat():
		return code(fmt.Sprint(value))
	case value.IsZero():
		return "none"
	case kind == reflect.Slice:
		return code(strings.ReplaceAll(fmt.Sprint(value), " ", ", "))
	default:
		return code(fmt.Sprint(reflect.Indirect(value)))
	}
}
