//go:build e2e && kubernetes

package e2e

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/foreshock/foreshock/internal/testkit/ports"
)

const (
	externalMetrics = "/apis/external.metrics.k8s.io/v1beta1"
	deployment      = "/apis/apps/v1/namespaces/shop/deployments/checkout"
	autoscalers     = "/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers"
)

// The control plane has no nodes, so the test plays the kubelet: it runs as
// many reporting replicas as the Deployment asks for, and shares the load among them.
func TestKubernetesScalesADeploymentByTheAdvice(t *testing.T) {
	otlp, metrics, stopGateway := startAdvisor(t)
	ask, query := scrapeWithPrometheus(t, metrics), adapterQuery(t)

	// In place of prometheus-adapter, and of the API server's route to it: a
	// Service's endpoint may not be on loopback.
	front := http.NewServeMux()
	front.HandleFunc(externalMetrics+"/namespaces/{namespace}/{metric}", func(w http.ResponseWriter, r *http.Request) {
		values, err := ask(r.Context(), query(r.PathValue("metric"), r.PathValue("namespace"), r.FormValue("labelSelector")))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		items := []map[string]any{}
		for _, value := range values {
			items = append(items, map[string]any{"metricName": r.PathValue("metric"), "timestamp": time.Now(), "value": fmt.Sprint(value)})
		}
		w.Header().Set("Content-Type", "application/json")
		assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{"kind": "ExternalMetricValueList", "apiVersion": "external.metrics.k8s.io/v1beta1", "items": items}))
	})
	cluster := startControlPlane(t, front)

	manifest, err := os.ReadFile("../../examples/autoscaling/hpa.yaml")
	require.NoError(t, err)
	cluster.create("/api/v1/namespaces", "metadata: {name: shop}")
	cluster.create("/apis/apps/v1/namespaces/shop/deployments", `
metadata: {name: checkout}
spec:
  replicas: 3
  selector: {matchLabels: {app: checkout}}
  template:
    metadata: {labels: {app: checkout}}
    spec: {containers: [{name: checkout, image: checkout}]}`)
	cluster.create(autoscalers, string(manifest))

	var pods []*replica
	started := 0
	// settle serves so many cores until the Deployment has kept the wanted size for several of the HPA's periods.
	settle := func(cores float64, want int) {
		var since time.Time
		for deadline := time.Now().Add(3 * time.Minute); since.IsZero() || time.Since(since) < 5*time.Second; time.Sleep(100 * time.Millisecond) {
			size := cluster.replicas()
			require.True(t, time.Now().Before(deadline), "%v cores have %d replicas, not %d: %s", cores, size, want, cluster.get(autoscalers))
			for ; len(pods) > size; pods = pods[:len(pods)-1] {
				pods[len(pods)-1].stop()
			}
			for ; len(pods) < size; started++ {
				pods = append(pods, startReplica(t, otlp, fmt.Sprint("checkout-", started), 0))
			}
			for _, pod := range pods {
				pod.change(min(cores/float64(size), 1), 0)
			}
			if size != want || since.IsZero() {
				since = time.Now()
			}
		}
		t.Logf("%v cores: %d replicas", cores, want)
	}
	settle(1.8, 3)
	settle(5.2, 8)
	settle(2.4, 4)

	for _, pod := range pods {
		pod.stop()
	}
	stopGateway()
	require.Eventually(t, func() bool { return bytes.Contains(cluster.get(autoscalers), []byte("FailedGetExternalMetric")) }, time.Minute, time.Second)
	assert.Equal(t, 4, cluster.replicas(), "without advice the count holds")
}

type controlPlane struct {
	t   *testing.T
	url string
}

// startControlPlane runs etcd, the API server and the controller manager on
// loopback. Clients reach the API server through front.
func startControlPlane(t *testing.T, front *http.ServeMux) controlPlane {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	keyFile := writeFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	token, etcd, server := rand.Text(), "http://"+ports.Free(t), ports.Free(t)
	_, port, err := net.SplitHostPort(server)
	require.NoError(t, err)

	front.Handle("/", &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "https", Host: server})
			r.Out.Header.Set("Authorization", "Bearer "+token)
		},
		Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}, // it makes its own certificate
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	})
	proxy := httptest.NewServer(front)
	t.Cleanup(proxy.Close)
	c := controlPlane{t, proxy.URL}

	c.run("etcd", "--data-dir", t.TempDir(), "--unsafe-no-fsync",
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", "http://"+ports.Free(t))
	c.run("kube-apiserver", "--etcd-servers", etcd, "--cert-dir", t.TempDir(),
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", port, "--endpoint-reconciler-type", "none",
		"--token-auth-file", writeFile(t, "tokens.csv", token+",test,test,system:masters"), "--authorization-mode", "RBAC",
		"--service-account-issuer", "https://"+server, "--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile,
		"--service-cluster-ip-range", "10.0.0.0/24", "--disable-admission-plugins", "ServiceAccount")
	require.Eventually(t, func() bool { return string(c.get("/readyz")) == "ok" }, 3*time.Minute, 500*time.Millisecond)
	c.run("kube-controller-manager", "--master", proxy.URL, "--secure-port", "0", "--leader-elect=false",
		"--controllers", "deployment,replicaset,horizontalpodautoscaling", "--horizontal-pod-autoscaler-sync-period", "1s")
	return c
}

// run starts a program that is killed when the test ends, and shows its last words if that fails.
func (c controlPlane) run(program string, args ...string) {
	var log bytes.Buffer
	cmd := exec.CommandContext(c.t.Context(), program, args...)
	cmd.Stdout, cmd.Stderr = &log, &log
	require.NoError(c.t, cmd.Start())
	c.t.Cleanup(func() {
		if _ = cmd.Wait(); c.t.Failed() {
			c.t.Logf("%s said:\n%s", program, log.Bytes()[max(log.Len()-2000, 0):])
		}
	})
}

func (c controlPlane) read(response *http.Response, err error) []byte {
	require.NoError(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return body
}

func (c controlPlane) get(path string) []byte { return c.read(http.Get(c.url + path)) } //nolint:bodyclose // read does

func (c controlPlane) create(path, manifest string) {
	response, err := http.Post(c.url+path+"?fieldValidation=Strict", "application/yaml", strings.NewReader(manifest)) //nolint:bodyclose // read does
	body := c.read(response, err)
	require.Equal(c.t, http.StatusCreated, response.StatusCode, "%s", body)
}

func (c controlPlane) replicas() int {
	var d struct{ Spec struct{ Replicas int } }
	require.NoError(c.t, json.Unmarshal(c.get(deployment), &d))
	return d.Spec.Replicas
}
