package naming

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/process"
)

const (
	springNameKey = "spring.application.name"
	// A jar is another user's file. These bound the memory that it can cost.
	maxJarBytesRead = 16 << 20
	maxEntryBytes   = 256 << 10
)

var (
	springNameProperty = regexp.MustCompile(`(?m)^\s*spring\.application\.name[ \t]*[=:](.*)$`)
	startClassHeader   = regexp.MustCompile(`(?m)^Start-Class: *(\S+)`)
	mainClassHeader    = regexp.MustCompile(`(?m)^Main-Class: *(\S+)`)
	// A manifest wraps long lines, and continues them after a space.
	unwrapManifest = strings.NewReplacer("\r\n ", "", "\n ", "")
)

// application is what a jar, packed or unpacked, says about itself.
type application struct {
	springName string
	mainClass  string
}

func springName(command Command, env map[string]string, app application) string {
	name := clean(cmp.Or(
		lastValue(command.args, "--"+springNameKey+"="), command.property(springNameKey), env["SPRING_APPLICATION_NAME"], app.springName,
	))
	if isPlaceholder := strings.ContainsAny(name, "$@"); isPlaceholder || isGeneric(name) {
		return ""
	}
	return name
}

func readApplication(command Command, p process.Details) application {
	if strings.HasPrefix(command.mainClass, springLoader) {
		// Buildpacks and layered images unpack the jar into the working directory.
		return describe(func(name string) []byte {
			data, _ := p.Root.ReadFile(path.Join(p.Dir, name))
			return data
		})
	}
	if command.jar == "" {
		return application{}
	}
	file, err := p.Root.Open(resolve(p.Dir, command.jar))
	if err != nil {
		return application{}
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return application{}
	}
	jar, err := zip.NewReader(&rationed{file, maxJarBytesRead}, info.Size())
	if err != nil {
		return application{}
	}
	return describe(func(name string) []byte { return readEntry(jar, name) })
}

// describe is given a function that returns a file's contents, or nothing.
func describe(read func(name string) []byte) application {
	var app application
	manifest := unwrapManifest.Replace(string(read("META-INF/MANIFEST.MF")))
	if class := cmp.Or(submatch(startClassHeader, manifest), submatch(mainClassHeader, manifest)); className.MatchString(class) {
		app.mainClass = class
	}
	for _, dir := range []string{"BOOT-INF/classes/", "WEB-INF/classes/"} {
		app.springName = cmp.Or(
			app.springName,
			submatch(springNameProperty, string(read(dir+"application.properties"))),
			springNameInYAML(read(dir+"application.yml")),
			springNameInYAML(read(dir+"application.yaml")),
		)
	}
	return app
}

func springNameInYAML(data []byte) string {
	var settings struct {
		Flat   string `yaml:"spring.application.name"`
		Spring struct {
			Flat        string `yaml:"application.name"`
			Application struct{ Name string }
		}
	}
	if yaml.Unmarshal(data, &settings) != nil {
		return ""
	}
	return cmp.Or(settings.Spring.Application.Name, settings.Spring.Flat, settings.Flat)
}

func readEntry(jar *zip.Reader, name string) []byte {
	for _, file := range jar.File {
		if file.Name != name {
			continue
		}
		entry, err := file.Open()
		if err != nil {
			return nil
		}
		defer entry.Close()
		data, _ := io.ReadAll(io.LimitReader(entry, maxEntryBytes))
		return data
	}
	return nil
}

// rationed fails once a number of bytes have been read.
type rationed struct {
	file io.ReaderAt
	left int
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= len(p); r.left < 0 {
		return 0, errors.New("the jar's directory is too large")
	}
	return r.file.ReadAt(p, offset)
}

func resolve(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}

func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
