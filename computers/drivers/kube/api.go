package kube

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// object is what the driver reads of a pod or a claim. Kubernetes' own types would be loaded in every computer too.
type object struct {
	Metadata metav1.ObjectMeta
	Status   struct {
		Phase, Reason, Message, PodIP            string
		Conditions                               []struct{ Type, Status, Message string }
		InitContainerStatuses, ContainerStatuses []struct{ State containerState }
	}
}

type containerState struct {
	Running             *struct{}
	Waiting, Terminated *struct {
		Reason, Message string
		ExitCode        int
	}
}

// objects are those of one kind in the computers' namespace.
type objects struct {
	client          *rest.RESTClient
	namespace, kind string
}

func newClient(cluster rest.Config) (*rest.RESTClient, error) {
	core := schema.GroupVersion{Version: "v1"}
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, core)
	cluster.APIPath = "/api"
	cluster.GroupVersion = &core
	cluster.UserAgent = "openbot"
	cluster.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	cluster.QPS = 100
	cluster.Burst = 500 // The default of 5 a second would be one start.
	return rest.RESTClientFor(&cluster)
}

func (o objects) request(method string) *rest.Request {
	return o.client.Verb(method).Namespace(o.namespace).Resource(o.kind)
}

// exchange sends body, if there is one, and returns the answer.
func exchange[Answer any](ctx context.Context, request *rest.Request, body any) (answer Answer, err error) {
	if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return answer, err
		}
		request.Body(encoded)
	}
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return answer, err
	}
	raw, _ := result.Raw()
	err = json.Unmarshal(raw, &answer)
	return answer, err
}

// get returns nil for what is not there.
func (o objects) get(ctx context.Context, name string) (*object, error) {
	found, err := exchange[*object](ctx, o.request(http.MethodGet).Name(name), nil)
	return found, unlessGone(err)
}

func (o objects) list(ctx context.Context, labels string) ([]*object, error) {
	found, err := exchange[struct{ Items []*object }](ctx, o.request(http.MethodGet).Param("labelSelector", labels),
		nil)
	return found.Items, err
}

// creation is a request that fails if the cluster would ignore a part of it.
func (o objects) creation() *rest.Request {
	return o.request(http.MethodPost).Param("fieldValidation", metav1.FieldValidationStrict)
}

// annotate and delete never touch another object that has since taken the name.
func (o objects) annotate(ctx context.Context, it *object, key, value string) error {
	request := o.client.Patch(types.MergePatchType).Namespace(o.namespace).Resource(o.kind).Name(it.Metadata.Name)
	_, err := exchange[struct{}](ctx, request, fields{
		"metadata": fields{"uid": it.Metadata.UID, "annotations": fields{key: value}},
	})
	return err
}

func (o objects) delete(ctx context.Context, it *object) error {
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &it.Metadata.UID}}
	_, err := exchange[struct{}](ctx, o.request(http.MethodDelete).Name(it.Metadata.Name), options)
	return unlessGone(err)
}

// remove deletes an object and returns when it is gone.
func (o objects) remove(ctx context.Context, it *object) error {
	err := o.delete(ctx, it)
	if err == nil {
		_, err = o.await(ctx, it, func(*object) bool { return false })
	}
	if err != nil {
		return fmt.Errorf("removing %s/%s: %w", o.kind, it.Metadata.Name, err)
	}
	return nil
}

// await follows an object until it is gone or done says so, and returns its last known state.
func (o objects) await(ctx context.Context, it *object, done func(*object) bool) (*object, error) {
	named := func() *rest.Request {
		return o.request(http.MethodGet).Param("fieldSelector", "metadata.name="+it.Metadata.Name)
	}
	for { // The API server may end a watch at any time.
		now, err := exchange[struct {
			Metadata metav1.ListMeta
			Items    []*object
		}](ctx, named(), nil)
		if err != nil {
			return it, err
		}
		if len(now.Items) == 0 || now.Items[0].Metadata.UID != it.Metadata.UID {
			gone := *it
			gone.Metadata.DeletionTimestamp = &metav1.Time{}
			return &gone, nil
		}
		it = now.Items[0]
		if done(it) {
			return it, nil
		}
		stream, err := named().Param("watch", "true").Param("resourceVersion", now.Metadata.ResourceVersion).Stream(ctx)
		if err != nil {
			return it, err
		}
		var event struct {
			Type   string
			Object *object
		}
		events := json.NewDecoder(stream)
		for ; events.Decode(&event) == nil && event.Type != "ERROR"; event.Object = nil {
			it = event.Object
			if event.Type == "DELETED" || done(it) {
				return it, stream.Close()
			}
		}
		_ = stream.Close()
	}
}

// firstLine waits for the first line of a running pod's log.
func (o objects) firstLine(ctx context.Context, pod *object) (string, error) {
	request := o.request(http.MethodGet).Name(pod.Metadata.Name).SubResource("log")
	log, err := request.Param("container", container).Param("follow", "true").Stream(ctx)
	if err != nil {
		return "", err
	}
	defer log.Close()
	line, _, err := bufio.NewReader(io.LimitReader(log, 1024)).ReadLine()
	return string(line), err
}

func unlessGone(err error) error {
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}
