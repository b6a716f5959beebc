//go:build kube

package conformance

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
)

const firstImage, secondImage = "openbot-test:1", "openbot-test:2"

var (
	// cluster has every right. The product is never given it.
	cluster *dynamic.DynamicClient
	// scratch holds the program and the volumes, where any user can reach them.
	scratch, program string
)

func TestMain(m *testing.M) {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	must(err)
	config.QPS = -1
	cluster = dynamic.NewForConfigOrDie(config)
	scratch, err = os.MkdirTemp("", "openbot-kube-")
	must(err)
	defer os.RemoveAll(scratch)
	program = filepath.Join(scratch, "openbot")
	must(errors.Join(build(scratch), os.Chmod(scratch, 0o755)))
	go follow("persistentvolumeclaims", provision)
	joinNode()
	m.Run()
}

// must is for what goes on outside any test.
func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func all(kind string) dynamic.NamespaceableResourceInterface {
	return cluster.Resource(schema.GroupVersionResource{Version: "v1", Resource: kind})
}

func create(kind string, manifest object) {
	_, err := all(kind).Create(context.Background(), &unstructured.Unstructured{Object: manifest}, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		must(err)
	}
}

// follow calls changed with each state of the objects that a driver makes, and may repeat one.
func follow(kind string, changed func(*unstructured.Unstructured)) {
	for {
		watch, err := all(kind).Watch(context.Background(), metav1.ListOptions{LabelSelector: "openbot.deployment"})
		must(err)
		for event := range watch.ResultChan() {
			if it, ok := event.Object.(*unstructured.Unstructured); ok {
				changed(it)
			}
		}
	}
}

// provision does a storage class's work, with a folder for each claim.
func provision(claim *unstructured.Unstructured) {
	name := string(claim.GetUID())
	must(os.MkdirAll(filepath.Join(scratch, name), 0o755))
	size, _, _ := unstructured.NestedMap(claim.Object, "spec", "resources", "requests")
	anyNode := []any{object{"matchExpressions": []any{object{"key": "kubernetes.io/hostname", "operator": "Exists"}}}}
	create("persistentvolumes", object{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": object{"name": name}, "spec": object{
		"capacity": size, "accessModes": []any{"ReadWriteOnce"}, "local": object{"path": filepath.Join(scratch, name)},
		"claimRef":     object{"namespace": claim.GetNamespace(), "name": claim.GetName(), "uid": name},
		"nodeAffinity": object{"required": object{"nodeSelectorTerms": anyNode}},
	}})
}

// attempt runs kubectl or helm with that input, and returns its output, or its complaint as an error.
func attempt(input, name string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.Command(filepath.Join(os.Getenv("OPENBOT_TEST_TOOLS"), name), args...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %v: %w: %s", name, args, err, &complaint)
	}
	return string(output), err
}

func kubectl(t testing.TB, args ...string) string {
	t.Helper()
	output, err := attempt("", "kubectl", args...)
	require.NoError(t, err)
	return strings.TrimSpace(output)
}

// release is an installation of the chart, in a namespace that admits only restricted pods.
type release struct {
	namespace, computers string
	kubeconfig           string // of the chart's service account
}

func install(t testing.TB) release {
	name := "test-" + strings.ToLower(rand.Text()[:10])
	r := release{name, name + "-openbot-computers", filepath.Join(t.TempDir(), "kubeconfig")}
	create("namespaces", object{"apiVersion": "v1", "kind": "Namespace",
		"metadata": object{"name": name, "labels": object{"pod-security.kubernetes.io/enforce": "restricted"}}})
	require.NoError(t, r.upgrade("replicas=0"))
	t.Cleanup(func() {
		assert.NoError(t, all("pods").Namespace(r.computers).DeleteCollection(context.Background(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	})

	config, err := clientcmd.LoadFromFile(os.Getenv("KUBECONFIG"))
	require.NoError(t, err)
	config.AuthInfos["test"].Token = kubectl(t, "create", "token", "-n", name, "openbot", "--duration", "2h")
	require.NoError(t, clientcmd.WriteToFile(*config, r.kubeconfig))
	eventually(t, "the role is in force", func() bool {
		_, err := attempt("", "kubectl", "--kubeconfig", r.kubeconfig, "-n", r.computers, "get", "pods")
		return err == nil
	})
	return r
}

func (r release) upgrade(values ...string) error {
	values = append([]string{"image=" + firstImage, "publicURL=https://bots.example", "secret=openbot"}, values...)
	_, err := attempt("", "helm", "upgrade", "--install", "-n", r.namespace, "openbot", "../../examples/deploy/chart", "--set", strings.Join(values, ","))
	return err
}

// names lists the computers' pods or claims.
func (r release) names(kind string) (names []string) {
	list, err := all(kind).Namespace(r.computers).List(context.Background(), metav1.ListOptions{})
	must(err)
	for _, it := range list.Items {
		names = append(names, it.GetName())
	}
	return names
}

// decode reads an object into a type of the test's own.
func decode[T any](it *unstructured.Unstructured) (typed T) {
	encoded, err := it.MarshalJSON()
	must(errors.Join(err, json.Unmarshal(encoded, &typed)))
	return typed
}
