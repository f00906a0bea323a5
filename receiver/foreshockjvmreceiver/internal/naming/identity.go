// Package naming works out which workload a JVM belongs to.
//
// Models are kept by workload, so a name must stay the same over restarts and
// upgrades, be shared by replicas, and never be shared by strangers. A name is
// the only thing that leaves this package of a command line or an environment.
package naming

import (
	"cmp"
	"net/url"
	"strings"
	"unicode"

	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/cgroup"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/confine"
	"github.com/foreshock/foreshock/receiver/foreshockjvmreceiver/internal/process"
)

// maxNameLength is Kubernetes' limit, and keeps a label of sane size.
const maxNameLength = 253

// Identity says what a JVM is and where it runs. Only Workload and Program are always set.
type Identity struct {
	Workload    string
	Namespace   string // service.namespace
	Pod         Pod
	ContainerID string
	// Program is the name that the jar or main class alone would give.
	Program string
	// Place is the container or service that gave the workload its name, if one did.
	Place cgroup.Owner
	// Guest is true if the JVM runs in another program's systemd service, such
	// as cron's or a CI agent's.
	Guest bool
}

// Identify names a JVM. The host's root is searched for what Docker and the
// kubelet know about its container.
func Identify(command Command, p process.Details, host confine.Root) Identity {
	owner := cgroup.OwnerOf(p.Cgroups)
	declared := resourceAttributes(command, p.Env)
	application := readApplication(command, p)
	container := readDockerContainer(owner.ContainerID, host)

	id := Identity{
		Namespace:   clean(declared["service.namespace"]),
		Pod:         findPod(declared, owner, p, host),
		ContainerID: owner.ContainerID,
		Guest:       owner.Unit != "" && !runsUnit(owner.Unit, p.Ancestors),
	}
	// In containers every application may be /app/app.jar, so the path is not enough.
	site := cmp.Or(container.repository(), owner.ContainerID, containerHostname(p))
	id.Program = clean(programName(command, application.mainClass, p.Dir, site))

	if id.Workload = cmp.Or(serviceName(command, p.Env, declared), springName(command, p.Env, application)); id.Workload != "" {
		return id
	}
	place := cmp.Or(podWorkload(declared, id.Pod.Name), container.workload())
	if place == "" && !id.Guest {
		place = unitWorkload(owner.Unit)
	}
	if id.Workload = clean(place); id.Workload != "" {
		id.Place = owner
		return id
	}
	id.Workload = id.Program
	return id
}

// SetApartFrom renames id if it would take the name of a different program,
// only because the two run in one container or service.
func (id *Identity) SetApartFrom(other Identity) {
	if id.Place != (cgroup.Owner{}) && id.Place == other.Place && id.Workload == other.Workload && id.Program != other.Program {
		id.Workload = clean(id.Workload + "-" + id.Program)
	}
}

// serviceName follows the OpenTelemetry SDK's order of precedence.
func serviceName(command Command, env, declared map[string]string) string {
	name := clean(cmp.Or(command.property("otel.service.name"), env["OTEL_SERVICE_NAME"], declared["service.name"]))
	if strings.HasPrefix(name, "unknown_service") {
		return ""
	}
	return name
}

func resourceAttributes(command Command, env map[string]string) map[string]string {
	attributes := map[string]string{}
	for pair := range strings.SplitSeq(cmp.Or(command.property("otel.resource.attributes"), env["OTEL_RESOURCE_ATTRIBUTES"]), ",") {
		key, encoded, _ := strings.Cut(pair, "=")
		if value, err := url.PathUnescape(encoded); err == nil {
			attributes[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return attributes
}

// clean makes another process's text safe for a label and a log line.
func clean(name string) string {
	name = strings.ToValidUTF8(name[:min(len(name), maxNameLength)], "")
	return strings.Trim(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return -1
	}, name), ` "'`)
}
