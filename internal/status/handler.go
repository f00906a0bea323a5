package status

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Handle adds the page and its views to mux. Their links are relative, so they
// work under any prefix of a proxy. The page links to /metrics if asked to.
func (b *Board) Handle(mux *http.ServeMux, metricsLink bool) {
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = writePage(w, nil, metricsLink) // fails only when the reader has left
	})
	mux.Handle("GET /api/overview", serve(b, func(query url.Values) *overview {
		return new(b.overview(strings.ToLower(strings.TrimSpace(query.Get("search")))))
	}))
	mux.Handle("GET /api/workload", serve(b, func(query url.Values) *workloadView { return b.workload(b.locate(identityIn(query)).workload()) }))
	mux.Handle("GET /api/entity", serve(b, func(query url.Values) *entityView { return b.entity(b.locate(identityIn(query))) }))
}

func identityIn(query url.Values) identity {
	return identity{
		Cluster: query.Get("cluster"), Namespace: query.Get("namespace"), Workload: query.Get("workload"),
		Entity: query.Get("entity"), Node: query.Get("node"),
	}
}

// serve answers with a view, which is null for what is not on the board.
func serve[View any](b *Board, build func(url.Values) *View) http.HandlerFunc {
	look := func(query url.Values) *View {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.tidy(time.Now()) // no update does, once input has stopped
		return build(query)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(look(r.URL.Query()))
	}
}
