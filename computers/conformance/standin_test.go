//go:build kube && !kubelet

package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"openbot/computers/proc"
)

// The stand-in sets no limit on memory, so a runaway meets the shell's own.
const nodeAddress, tooMuchMemory = "127.0.0.1", 5000

// standIn does a kubelet's work with bubblewrap and this machine's programs. Its pods share
// this machine's network, each with a loopback address, so nothing but their keepers closes it.
type standIn struct {
	pods map[types.UID]context.CancelFunc
	logs sync.Map // by namespace and name, the first of the pod's output
}

type podManifest struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		NodeName                      string
		TerminationGracePeriodSeconds time.Duration
		SecurityContext               struct{ RunAsUser, RunAsGroup uint32 }
		Volumes                       []struct{ PersistentVolumeClaim struct{ ClaimName string } }
		Containers                    []struct {
			Name, Image  string
			Command      []string
			VolumeMounts []struct{ MountPath, SubPath string }
		}
	}
}

func joinNode() {
	s := &standIn{pods: map[types.UID]context.CancelFunc{}}
	routes := http.NewServeMux()
	routes.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		log, _ := s.logs.Load(r.PathValue("namespace") + "/" + r.PathValue("pod"))
		_, _ = w.Write(log.([]byte))
	})
	port := httptest.NewTLSServer(routes).Listener.Addr().(*net.TCPAddr).Port
	room := object{"cpu": "64", "memory": "64Gi", "pods": "110"}
	create("nodes", object{"apiVersion": "v1", "kind": "Node",
		"metadata": object{"name": "node", "labels": object{"kubernetes.io/hostname": "node"}},
		"status": object{"capacity": room, "addresses": []any{object{"type": "InternalIP", "address": nodeAddress}},
			"daemonEndpoints": object{"kubeletEndpoint": object{"Port": port}}}})
	go follow("pods", s.changed)
}

func (s *standIn) changed(it *unstructured.Unstructured) {
	pod := decode[podManifest](it)
	if pod.Spec.NodeName == "" {
		return
	}
	if s.pods[pod.Metadata.UID] == nil {
		deleted, cancel := context.WithCancel(context.Background())
		s.pods[pod.Metadata.UID] = cancel
		go func() {
			s.run(deleted, pod)
			<-deleted.Done()
			now := metav1.DeleteOptions{GracePeriodSeconds: new(int64), Preconditions: &metav1.Preconditions{UID: &pod.Metadata.UID}}
			unlessGone(all("pods").Namespace(pod.Metadata.Namespace).Delete(context.Background(), pod.Metadata.Name, now))
		}()
	}
	if pod.Metadata.DeletionTimestamp != nil {
		s.pods[pod.Metadata.UID]()
	}
}

// run returns when the pod's processes are gone.
func (s *standIn) run(deleted context.Context, pod podManifest) {
	if image := pod.Spec.Containers[0].Image; image != firstImage && image != secondImage {
		pod.report("Pending", "", object{"waiting": object{"reason": "ImagePullBackOff", "message": "there is no " + image}})
		return
	}
	address := fmt.Sprintf("127.%d.%d.%d", 2+rand.N(250), rand.N(256), 1+rand.N(250))
	cmd := pod.command(address)
	output, err := cmd.StdoutPipe()
	must(err)
	cmd.Stderr = cmd.Stdout
	must(cmd.Start())
	first := make([]byte, 1024)
	n, _ := output.Read(first)
	s.logs.Store(pod.Metadata.Namespace+"/"+pod.Metadata.Name, first[:n])
	pod.report("Running", address, object{"running": object{}})

	kill := time.AfterFunc(time.Hour, func() { _ = cmd.Process.Kill() })
	defer kill.Stop()
	defer context.AfterFunc(deleted, func() {
		kill.Reset(pod.Spec.TerminationGracePeriodSeconds * time.Second)
		if inside := proc.Descendants(cmd.Process.Pid); len(inside) > 0 {
			_ = syscall.Kill(inside[0].ID, syscall.SIGTERM)
		}
	})()
	rest, _ := io.ReadAll(output)
	phase := "Succeeded"
	if cmd.Wait() != nil {
		phase = "Failed"
	}
	pod.report(phase, address, object{"terminated": object{"exitCode": cmd.ProcessState.ExitCode(), "message": string(first[:n]) + string(rest)}})
}

func (pod podManifest) command(address string) *exec.Cmd {
	claim, err := all("persistentvolumeclaims").Namespace(pod.Metadata.Namespace).
		Get(context.Background(), pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName, metav1.GetOptions{})
	must(err)
	container := pod.Spec.Containers[0]
	user := pod.Spec.SecurityContext
	home := filepath.Join(scratch, string(claim.GetUID()), container.VolumeMounts[0].SubPath)
	must(os.MkdirAll(home, 0o700))
	// As under a runtime's default seccomp profile, no namespace can be made.
	args := []string{"--unshare-user", "--disable-userns", "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--die-with-parent",
		"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", home, container.VolumeMounts[0].MountPath, "--ro-bind", program + "-computer", "/opt/openbot-computer"}
	for _, folder := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc"} {
		args = append(args, "--ro-bind-try", folder, folder)
	}
	cmd := exec.Command("bwrap", append(args, container.Command...)...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/opt:/usr/bin:/bin", "POD_IP=" + address}
	if os.Getuid() == 0 {
		must(errors.Join(os.Chmod(filepath.Dir(home), 0o755), os.Chown(home, int(user.RunAsUser), int(user.RunAsGroup))))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user.RunAsUser, Gid: user.RunAsGroup}}
	}
	return cmd
}

func (pod podManifest) report(phase, address string, state object) {
	container := pod.Spec.Containers[0]
	patch, err := json.Marshal(object{"metadata": object{"uid": pod.Metadata.UID}, "status": object{"phase": phase, "podIP": address,
		"containerStatuses": []object{{"name": container.Name, "image": container.Image, "state": state}}}})
	must(err)
	_, err = all("pods").Namespace(pod.Metadata.Namespace).Patch(context.Background(), pod.Metadata.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	unlessGone(err)
}

func unlessGone(err error) {
	if !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		must(err)
	}
}
