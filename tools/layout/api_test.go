package layout

import (
	"go/types"
	"strings"
	"testing"
)

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

func TestPublicPackagesExposeNoInternalType(t *testing.T) {
	for _, p := range modulePackages(t) {
		if isInternal(p.PkgPath) {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				for _, exposed := range exposedTypes(object) {
					if text := types.TypeString(exposed, nil); isInternal(text) {
						t.Errorf("%s.%s exposes %s", p.PkgPath, name, text)
					}
				}
			}
		}
	}
}

// exposedTypes returns the types that a declaration shows to other modules. For
// a struct those are of its exported fields and methods, promoted ones too.
func exposedTypes(object types.Object) []types.Type {
	named, ok := object.Type().(*types.Named)
	if _, declaresType := object.(*types.TypeName); !ok || !declaresType {
		return []types.Type{types.Unalias(object.Type())}
	}
	var exposed []types.Type
	for method := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if method.Obj().Exported() {
			exposed = append(exposed, method.Type())
		}
	}
	structure, ok := named.Underlying().(*types.Struct)
	if !ok {
		return append(exposed, named.Underlying())
	}
	for field := range structure.Fields() {
		if field.Exported() {
			exposed = append(exposed, field.Type())
		} else if embedded, ok := field.Type().(*types.Named); ok && field.Embedded() {
			exposed = append(exposed, exposedTypes(embedded.Obj())...)
		}
	}
	return exposed
}
