package identity

import "cmp"

// Release names the build that a process runs, in each way that is known.
type Release struct{ Version, Revision, Image string }

// Release returns what id says of its subject's release.
func (id *Identity) Release() Release {
	f := &id.fields
	r := Release{Version: f[version], Revision: cmp.Or(f[revision], id.ReplicaSet().Revision()), Image: f[image]}
	if parts := podSuffix.FindStringSubmatch(f[pod]); r.Revision == "" && parts != nil {
		r.Revision = parts[1]
	}
	if f[imageTag] != "" {
		r.Image += ":" + f[imageTag]
	}
	return r
}

// Or fills in from other what r lacks.
func (r Release) Or(other Release) Release {
	return Release{cmp.Or(r.Version, other.Version), cmp.Or(r.Revision, other.Revision), cmp.Or(r.Image, other.Image)}
}

// String returns the best of the names, or "".
func (r Release) String() string { return cmp.Or(r.Version, r.Revision, r.Image) }
