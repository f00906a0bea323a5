package naming

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// takesValue are the launcher's options whose value is the next argument.
var takesValue = []string{
	"-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path", "--add-modules",
	"--limit-modules", "--add-exports", "--add-opens", "--add-reads", "--patch-module", "--enable-native-access", "--source",
}

var className = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(\.[\pL_$][\pL\pN_$]*)*$`)

// Command is a JVM's command line, taken apart. It may hold secrets.
type Command struct {
	executable string   // without its directory
	options    []string // the JVM's, from every source; later ones win
	jar        string
	mainClass  string
	args       []string // the application's
}

// ParseCommand combines a process's arguments and environment with the options
// and command that HotSpot recorded, if those are known. HotSpot's copy is cut
// short and has lost its quoting, but sees into @files and custom launchers.
func ParseCommand(args []string, env map[string]string, recordedOptions, recordedCommand string) Command {
	c := Command{options: strings.Fields(env["JAVA_TOOL_OPTIONS"] + " " + env["JDK_JAVA_OPTIONS"] + " " + recordedOptions)}
	if len(args) > 0 {
		c.executable = path.Base(args[0])
	}
	if c.executable != "java" || !c.parseLauncherArgs(args[1:]) {
		if words := strings.Fields(recordedCommand); len(words) > 0 {
			c.setMain(words[0], words[1:])
		}
	}
	c.options = append(c.options, strings.Fields(env["_JAVA_OPTIONS"])...)
	return c
}

// parseLauncherArgs reports whether it found what the JVM runs.
func (c *Command) parseLauncherArgs(args []string) bool {
	isJar := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "@"):
			// The file may name the main class. What follows would then be the
			// application's arguments, which must not be mistaken for it.
			return false
		case arg == "-jar":
			isJar = true
		case slices.Contains(takesValue, arg):
			i++
		case strings.HasPrefix(arg, "--module="):
			c.setMain(strings.TrimPrefix(arg, "--module="), args[i+1:])
			return true
		case strings.HasPrefix(arg, "-"):
			c.options = append(c.options, arg)
		case isJar:
			c.jar, c.args = arg, args[i+1:]
			return true
		default:
			c.setMain(arg, args[i+1:])
			return true
		}
	}
	return false
}

// setMain takes an archive, a class, module/class or a source file.
func (c *Command) setMain(main string, args []string) {
	c.args = args
	if extension := path.Ext(main); extension == ".jar" || extension == ".war" {
		c.jar = main
	} else if class := strings.TrimSuffix(path.Base(main), ".java"); className.MatchString(class) {
		c.mainClass = class
	}
}

func (c Command) property(name string) string { return lastValue(c.options, "-D"+name+"=") }

func lastValue(args []string, prefix string) string {
	for _, arg := range slices.Backward(args) {
		if value, ok := strings.CutPrefix(arg, prefix); ok {
			return value
		}
	}
	return ""
}
