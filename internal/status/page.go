package status

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/foreshock/foreshock/internal/glossary"
)

//go:embed web
var web embed.FS

// writePage writes the whole page as one document, which needs no other file.
// Without a report, the page asks its server for the views.
func writePage(w io.Writer, report *reportData, metricsLink bool) error {
	a := loadAssets()
	return a.page.Execute(w, map[string]any{
		"Style": a.style, "Script": a.script, "Policy": a.policy, "MetricsLink": metricsLink,
		"Data": map[string]any{"causes": glossary.Causes, "states": glossary.States, "features": glossary.Features, "report": report},
	})
}

type assets struct {
	page   *template.Template
	style  template.CSS
	script template.JS
	policy string
}

var loadAssets = sync.OnceValue(func() assets {
	style := join("uplot/uPlot.min.css", "style.css")
	script := "/*\n" + join("uplot/LICENSE") + "*/\n" + join("uplot/uPlot.iife.min.js", "words.js", "plots.js", "views.js", "app.js")
	return assets{
		page:  template.Must(template.ParseFS(web, "web/page.html")),
		style: template.CSS(style), script: template.JS(script),
		// The browser runs this script and no other, whatever a name holds.
		policy: fmt.Sprintf("default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'; style-src '%s'; script-src '%s'", digest(style), digest(script)),
	}
})

func join(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		content, err := web.ReadFile("web/" + name)
		if err != nil {
			panic(err) // the files are compiled in
		}
		// Browsers hash with Unix line ends, whichever a checkout has.
		all.WriteString(strings.ReplaceAll(string(content), "\r\n", "\n") + "\n")
	}
	return all.String()
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
