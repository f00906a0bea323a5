package naming

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

const springLoader = "org.springframework.boot.loader."

// launchers maps the prefixes of classes that start anybody's code to short names.
var launchers = map[string]string{
	springLoader:                    "spring-boot",
	"org.apache.catalina.startup.":  "tomcat",
	"org.eclipse.jetty.":            "jetty",
	"org.jboss.modules.":            "jboss",
	"io.quarkus.":                   "quarkus",
	"io.vertx.":                     "vertx",
	"io.ktor.server.":               "ktor",
	"play.core.server.":             "play",
	"clojure.main":                  "clojure",
	"org.jruby.":                    "jruby",
	"org.codehaus.groovy.":          "groovy",
	"org.apache.karaf.":             "karaf",
	"org.apache.felix.":             "felix",
	"org.eclipse.equinox.launcher.": "equinox",
	"org.tanukisoftware.wrapper.":   "wrapper",
	"org.apache.commons.daemon.":    "jsvc",
	"com.ibm.ws.kernel.boot.":       "liberty",
	"weblogic.":                     "weblogic",
}

// genericNames are jars, classes and directories that say nothing about an application.
var genericNames = strings.Fields(`
	api app application apps backend bin boot bootstrap build classes cli current daemon demo demoapplication
	deployments dist home java jboss-modules latest launcher lib libs local main mainkt applicationkt opt
	org.eclipse.equinox.launcher program quarkus-app quarkus-run release releases root run runner server service
	share srv start target test tmp usr var web webapp worker workspace ws-server`)

var (
	// A version is dotted, or long enough to be a date or a commit: "shard-2" has none.
	version = regexp.MustCompile(`(?i)(^|[-_])(v?\d+\.\d.*|\d{6,}.*|[0-9a-f]*\d[0-9a-f]{6,}|[0-9a-f]{6,}\d[0-9a-f]*|(\d+-)?snapshot.*)$`)
	// A jar may also end in a build number, and in a word for "with its dependencies".
	classifier = regexp.MustCompile(`(-\d+)?(-(all|assembly|exec|fat|jar-with-dependencies|runner|shaded|standalone|uber))?$`)
)

// programName names a JVM after its jar or main class. Where those are generic
// it adds a digest of where the application is installed, within the given site.
func programName(c Command, manifestClass, dir, site string) string {
	jar := jarName(c.jar)
	if !isGeneric(jar) {
		return jar
	}
	class := cmp.Or(manifestClass, c.mainClass)
	launcher := launcherName(class)
	pkg, simple := splitClass(class)
	switch {
	case launcher != "":
	case !isGeneric(simple):
		return simple
	case pkg != "" && !isGeneric(pkg) && !strings.Contains(pkg, "example"):
		return class
	case class == "" && !isGeneric(c.executable) && c.executable != "jsvc":
		return c.executable
	}

	home := cmp.Or(c.property("catalina.base"), c.property("jetty.base"), c.property("jboss.server.base.dir"), path.Dir(c.jar))
	label := cmp.Or(launcher, jar, simple, "java")
	var stable []string
	for segment := range strings.SplitSeq(resolve(dir, home), "/") {
		if segment = version.ReplaceAllString(segment, ""); segment != "" {
			stable = append(stable, segment)
		}
		if !isGeneric(segment) {
			label = segment
		}
	}
	digest := sha256.Sum256(fmt.Append(nil, site, stable, jar, class))
	return fmt.Sprintf("%s-%x", label, digest[:3])
}

func jarName(jar string) string {
	if jar == "" {
		return ""
	}
	name := strings.TrimSuffix(strings.TrimSuffix(path.Base(jar), ".jar"), ".war")
	return classifier.ReplaceAllString(version.ReplaceAllString(name, ""), "")
}

func launcherName(class string) string {
	for prefix, name := range launchers {
		if strings.HasPrefix(class, prefix) {
			return name
		}
	}
	return ""
}

func splitClass(class string) (pkg, simple string) {
	dot := strings.LastIndexByte(class, '.')
	return class[:max(0, dot)], class[dot+1:]
}

func isGeneric(name string) bool {
	return name == "" || slices.Contains(genericNames, strings.ToLower(name))
}
