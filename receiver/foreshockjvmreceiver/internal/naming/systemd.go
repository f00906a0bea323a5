package naming

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// hostUnit matches services that start other people's programs. Ancestry
	// misses those that have detached from their parent.
	hostUnit = regexp.MustCompile(`^(user@.*|(serial-|container-)?getty@.*|sshd?(@.*)?|crond?|atd|rc-local|cloud-final|` +
		`supervisord?|monit|docker|containerd|nomad|salt-minion|puppet|(snap\.)?amazon-ssm-agent.*|codedeploy-agent|` +
		`google-(guest-agent|startup-scripts)|wa(linux)?agent|gitlab-runner|buildkite-agent|actions\.runner\..*|` +
		`hosted-compute-agent|app-.*@.*|gnome-terminal-server|tmux.*)$`)
	transientUnit = regexp.MustCompile(`^run-[rup][0-9a-f]+(-i\d+)?$`)
	replicaNumber = regexp.MustCompile(`@\d*$`)

	// wrappers are programs that only start the one that a service is for.
	wrappers = []string{"sh", "bash", "dash", "ash", "ksh", "zsh", "su", "sudo", "runuser", "authbind", "jsvc", "jsvc.exec", "wrapper"}
)

// runsUnit reports whether a service exists for the JVM with these ancestors in it.
func runsUnit(unit string, ancestors [][]string) bool {
	for _, args := range ancestors {
		if len(args) > 0 && !slices.Contains(wrappers, path.Base(args[0])) && !slices.Contains(args, elasticsearchLauncher) {
			return false
		}
	}
	return !hostUnit.MatchString(unit)
}

// unitWorkload makes replicas of worker@1 and worker@2, but not of tomcat@shop and tomcat@blog.
func unitWorkload(unit string) string {
	name := replicaNumber.ReplaceAllString(unit, "")
	if isGeneric(name) || transientUnit.MatchString(name) {
		return ""
	}
	return strings.NewReplacer("@", "-", `\x2d`, "-").Replace(name)
}
