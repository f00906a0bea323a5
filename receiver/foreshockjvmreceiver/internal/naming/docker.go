package naming

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/confine"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/process"
)

var (
	// Docker calls an unnamed container something like "quirky_turing", anew each time.
	inventedName  = regexp.MustCompile(`^[a-z]+_[a-z]+\d?$`)
	replicaSuffix = regexp.MustCompile(`[-_.]\d+$`)
	imageVersion  = regexp.MustCompile(`(:[^/@]*)?(@.*)?$`)
	runtimeImage  = regexp.MustCompile(`jdk|jre|temurin|corretto|zulu|java|tomcat|jetty|wildfly|^sha256`)
)

// dockerContainer is the part of Docker's record of a container that names it.
// Reading the file needs no access to Docker's socket, which would amount to root.
type dockerContainer struct {
	Name   string
	Config struct {
		Image  string
		Labels map[string]string
	}
}

func readDockerContainer(id string, host confine.Root) dockerContainer {
	var container dockerContainer
	if id == "" {
		return container
	}
	data, err := host.ReadFile(path.Join("var/lib/docker/containers", id, "config.v2.json"))
	if err != nil || json.Unmarshal(data, &container) != nil {
		return dockerContainer{}
	}
	return container
}

func (c dockerContainer) workload() string {
	labels, name := c.Config.Labels, strings.TrimPrefix(c.Name, "/")
	switch {
	case labels["com.docker.swarm.service.name"] != "":
		return labels["com.docker.swarm.service.name"]
	case labels["com.docker.compose.service"] != "":
		return labels["com.docker.compose.project"] + "-" + labels["com.docker.compose.service"]
	case labels["com.amazonaws.ecs.container-name"] != "":
		return labels["com.amazonaws.ecs.task-definition-family"] + "-" + labels["com.amazonaws.ecs.container-name"]
	case inventedName.MatchString(name) || isGeneric(name):
		if image := path.Base(c.repository()); c.repository() != "" && !isGeneric(image) {
			return image
		}
		return ""
	default:
		return replicaSuffix.ReplaceAllString(name, "")
	}
}

// repository returns the image without its tag, unless it is a plain Java runtime.
func (c dockerContainer) repository() string {
	repository := imageVersion.ReplaceAllString(c.Config.Image, "")
	if runtimeImage.MatchString(path.Base(repository)) {
		return ""
	}
	return repository
}

// containerHostname stands in for the ID of a container that the collector
// shares, which hides the cgroup's path. It is empty outside Docker and Podman.
func containerHostname(p process.Details) string {
	for _, marker := range []string{".dockerenv", "run/.containerenv"} {
		if _, err := p.Root.ReadFile(marker); err == nil {
			return p.Env["HOSTNAME"]
		}
	}
	return ""
}
