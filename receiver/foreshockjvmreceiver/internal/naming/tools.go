package naming

import (
	"path"
	"slices"
	"strings"
)

var (
	toolExecutables = []string{
		"jar", "jarsigner", "javac", "javadoc", "javap", "jcmd", "jconsole", "jdb", "jdeps", "jfr", "jhsdb", "jinfo",
		"jlink", "jmap", "jpackage", "jps", "jshell", "jstack", "jstat", "jstatd", "keytool", "idea", "eclipse",
	}
	toolClassPrefixes = []string{
		// The JDK's own.
		"sun.tools.", "com.sun.tools.", "sun.security.tools.", "sun.jvm.hotspot.", "jdk.",
		// Builds and their test runners.
		"org.apache.maven.", "org.codehaus.plexus.classworlds.", "org.mvndaemon.", "org.gradle.", "worker.org.gradle.",
		"org.apache.tools.ant.", "xsbt.boot.", "sbt.", "mill.", "bloop.", "org.jetbrains.kotlin.", "org.junit.", "org.testng.",
		// Editors.
		"com.intellij.", "org.jetbrains.jps.", "org.jetbrains.idea.", "org.netbeans.", "scala.meta.metals.",
		// It only starts the server's JVM and waits.
		elasticsearchLauncher,
	}
	toolJarPrefixes = []string{"surefirebooter", "gradle-wrapper", "maven-wrapper", "sbt-launch", "A-server.jar"} // the last is Bazel
)

const elasticsearchLauncher = "org.elasticsearch.launcher.CliToolLauncher"

// IsTool reports whether the JVM is a build tool, an editor or a JDK tool. None
// has a steady behaviour to learn.
func (c Command) IsTool() bool {
	return slices.Contains(toolExecutables, c.executable) ||
		hasAnyPrefix(c.mainClass, toolClassPrefixes) ||
		hasAnyPrefix(path.Base(c.jar), toolJarPrefixes) ||
		strings.HasPrefix(c.property("eclipse.application"), "org.eclipse.jdt.ls.")
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
