// Package kube runs each compartment as a pod of a Kubernetes cluster, and keeps its lasting
// folder in a volume claim. A pod lasts for one run, so every start uses the current image.
// The server dials the pod's keeper, so the link does not pass through the API server. Any
// number of servers may share a namespace, and touch only what has their deployment's label.
package kube

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"openbot/computers"
	"openbot/computers/drivers/kube/keeper"
)

// Config is what a Driver needs. The limits are those of each compartment.
type Config struct {
	Cluster      *rest.Config
	Deployment   string
	Namespace    string
	Image        string
	RuntimeClass string // by default the cluster's
	StorageClass string // likewise
	VolumeBytes  int64
	Memory       int64
	CPUs         float64
	Processes    int64
}

// Driver is a computers.Driver on a cluster.
type Driver struct {
	config       Config
	pods, claims objects
	running      sync.Map // this server's compartments, by name
}

// New checks that the cluster would admit a pod and a claim. Until ctx ends, it clears away the pods that dead servers
// leave.
func New(ctx context.Context, config Config) (*Driver, error) {
	if config.Image == "" {
		return nil, errors.New("the kube driver needs COMPUTER_IMAGE")
	}
	client, err := newClient(*config.Cluster)
	if err != nil {
		return nil, err
	}
	d := &Driver{
		config: config,
		pods:   objects{client, config.Namespace, "pods"},
		claims: objects{client, config.Namespace, "persistentvolumeclaims"},
	}
	if err := d.dryRun(ctx); err != nil {
		return nil, err
	}
	go func() {
		for pause := time.Tick(time.Minute); ctx.Err() == nil; {
			if err := d.sweep(ctx); err != nil && ctx.Err() == nil {
				slog.Warn("the pods that have ended could not be cleared away", "error", err)
			}
			select {
			case <-pause:
			case <-ctx.Done():
			}
		}
	}()
	return d, nil
}

func (d *Driver) dryRun(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	spec := computers.Spec{Part: computers.Shell}
	manifests := map[objects]fields{d.pods: d.pod(spec, keeper.Serve, "", true), d.claims: d.claim(spec)}
	for kind, manifest := range manifests {
		_, err := exchange[struct{}](ctx, kind.creation().Param("dryRun", metav1.DryRunAll), manifest)
		switch {
		case err == nil || strings.Contains(err.Error(), "exceeded quota"):
			// A full quota is temporary, and must not keep a server from starting.
		case strings.Contains(err.Error(), "RuntimeClass"):
			return fmt.Errorf("COMPUTER_RUNTIME is %q, but the cluster has no such runtime class: %w",
				d.config.RuntimeClass, err)
		default:
			return fmt.Errorf("the kube driver cannot make computers in the namespace %q (COMPUTER_NAMESPACE), "+
				"which the Helm chart sets up: %w", d.config.Namespace, err)
		}
	}
	return nil
}

// sweep deletes the pods that have ended, and those that nobody waits for any more. One that runs ends by itself
// without its server.
func (d *Driver) sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, keeper.StartTimeout)
	defer cancel()
	pods, err := d.pods.list(ctx, d.labelSelector())
	for _, pod := range pods {
		age := time.Since(pod.Metadata.CreationTimestamp.Time)
		if pod.ended() || pod.Status.Phase == "Pending" && age > 3*keeper.StartTimeout {
			err = errors.Join(err, d.pods.delete(ctx, pod))
		}
	}
	return err
}

// Isolation names the confinement.
func (d *Driver) Isolation() string {
	if d.config.RuntimeClass != "" {
		return "Kubernetes pod (" + d.config.RuntimeClass + ")"
	}
	return "Kubernetes pod"
}

// Start makes a pod on the compartment's claim, in the place of any that another server has, and connects to it.
func (d *Driver) Start(ctx context.Context, spec computers.Spec) (computers.Compartment, error) {
	c, err := d.launch(ctx, spec, keeper.Serve)
	if err != nil {
		return nil, err
	}
	d.running.Store(d.name(spec), c)
	return c, nil
}

// List finds this deployment's claims. One that this server is not using has the size at which its last pod left it.
func (d *Driver) List(ctx context.Context) ([]computers.Stored, error) {
	claims, err := d.claims.list(ctx, d.labelSelector())
	stored := make([]computers.Stored, 0, len(claims))
	var measuring sync.WaitGroup
	defer measuring.Wait()
	for _, claim := range claims {
		about := claim.Metadata
		if about.DeletionTimestamp != nil {
			continue
		}
		used, _ := strconv.ParseInt(about.Annotations[usedAnnotation], 10, 64)
		key := computers.Key{
			Coworker: about.Annotations[coworkerAnnotation],
			Person:   about.Annotations[personAnnotation],
		}
		stored = append(stored, computers.Stored{Key: key, Part: computers.Part(about.Labels[partLabel]), Bytes: used})
		if c, ok := d.running.Load(about.Name); ok {
			entry := &stored[len(stored)-1]
			measuring.Go(func() {
				if used, err := c.(*compartment).disk(ctx); err == nil {
					entry.Bytes = used
				}
			})
		}
	}
	return stored, err
}

// Wipe deletes a compartment's claim, and any pod that uses it.
func (d *Driver) Wipe(ctx context.Context, key computers.Key, part computers.Part) error {
	ctx, cancel := context.WithTimeout(ctx, keeper.StartTimeout)
	defer cancel()
	name := d.name(computers.Spec{Key: key, Part: part})
	claim, err := d.getOwned(ctx, d.claims, name)
	if claim == nil {
		return err
	}
	pods, err := d.pods.list(ctx, d.labelSelector()+","+claimLabel+"="+name)
	for _, pod := range pods {
		err = errors.Join(err, d.pods.delete(ctx, pod))
	}
	if err != nil {
		return err
	}
	return d.claims.remove(ctx, claim)
}

// ensureClaim returns the compartment's claim, which it makes if it is missing.
func (d *Driver) ensureClaim(ctx context.Context, spec computers.Spec) (*object, error) {
	for {
		claim, err := d.getOwned(ctx, d.claims, d.name(spec))
		switch {
		case err != nil:
			return nil, err
		case claim == nil:
			claim, err = exchange[*object](ctx, d.claims.creation(), d.claim(spec))
			if !apierrors.IsAlreadyExists(err) {
				return claim, err
			}
		case claim.Metadata.DeletionTimestamp == nil:
			return claim, nil
		default: // A wipe was cut short.
			if err := d.Wipe(ctx, spec.Key, spec.Part); err != nil {
				return nil, err
			}
		}
	}
}

func (d *Driver) labelSelector() string { return deploymentLabel + "=" + d.config.Deployment }

// getOwned returns the object of that name, or nil if there is none. It fails if this deployment did not make it.
func (d *Driver) getOwned(ctx context.Context, kind objects, name string) (*object, error) {
	found, err := kind.get(ctx, name)
	if found != nil && found.Metadata.Labels[deploymentLabel] != d.config.Deployment {
		return nil, fmt.Errorf("the name %s is taken by something that this deployment did not make", name)
	}
	return found, err
}
