package kube

import (
	"fmt"
	"hash/crc32"

	"openbot/computers"
	"openbot/computers/drivers/kube/keeper"
)

const (
	deploymentLabel = "openbot.deployment"
	partLabel       = "openbot.part"
	claimLabel      = "openbot.claim"
	// A key may hold anything, which a label may not.
	coworkerAnnotation = "openbot.bot"
	personAnnotation   = "openbot.person"
	usedAnnotation     = "openbot.used-bytes"
	passwdAnnotation   = "openbot.passwd"

	container = "computer"
	// account has no rights. It is where an administrator names the image's pull secrets.
	account = "openbot-computer"
	group   = 1000
)

type fields = map[string]any

// name is that of a compartment's claim, and of the pod in which it runs.
func (d *Driver) name(spec computers.Spec) string {
	return fmt.Sprintf("openbot-%.8s-%s-%s", d.config.Deployment, spec.Key.ID(), spec.Part)
}

func (d *Driver) labels(spec computers.Spec) fields {
	return fields{deploymentLabel: d.config.Deployment, partLabel: spec.Part, claimLabel: d.name(spec)}
}

func (d *Driver) claim(spec computers.Spec) fields {
	return fields{
		"apiVersion": "v1", "kind": "PersistentVolumeClaim",
		"metadata": fields{
			"name": d.name(spec), "labels": d.labels(spec), "annotations": fields{
				coworkerAnnotation: spec.Key.Coworker,
				personAnnotation:   spec.Key.Person,
			},
		},
		"spec": fields{
			"accessModes": []string{"ReadWriteOnce"}, "storageClassName": unlessEmpty(d.config.StorageClass),
			"resources": fields{"requests": fields{"storage": d.config.VolumeBytes}},
		},
	}
}

// pod meets the restricted Pod Security Standard, and holds no secret: server is only the name of a token.
func (d *Driver) pod(spec computers.Spec, job keeper.Job, server string, newClaim bool) fields {
	name := d.name(spec)
	home := "/" + spec.Part.Folder()
	// A pod has no limit on processes, and the kernel's counts those of a user on the whole node.
	user := 20000 + crc32.ChecksumIEEE([]byte(name))%40000
	metadata := fields{"name": name, "labels": d.labels(spec), "annotations": fields{
		passwdAnnotation: fmt.Sprintf("root:x:0:0::/root:/bin/false\nbot:x:%d:%d::%s:/bin/bash\n", user, group, home),
	}}
	if job != keeper.Serve { // It may run beside the compartment.
		metadata["name"], metadata["generateName"] = nil, name+"-"
	}
	var first []fields
	if newClaim { // The kubelet would make the folder as root, and git trusts only a folder of its user's.
		first = append(first, d.confined(fields{
			"name": "folder", "command": []string{"mkdir", "-p", "/mnt" + home},
			"volumeMounts": []fields{{"name": "home", "mountPath": "/mnt"}},
		}))
	}
	field := func(path string) fields { return fields{"fieldPath": path} }
	return fields{"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": fields{
		"hostname": "computer", "restartPolicy": "Never", "runtimeClassName": unlessEmpty(d.config.RuntimeClass),
		"terminationGracePeriodSeconds": int(computers.Grace.Seconds()) + 5,
		"serviceAccountName":            account, "automountServiceAccountToken": false, "enableServiceLinks": false,
		"dnsPolicy": "None", "dnsConfig": fields{"nameservers": []string{"127.0.0.1"}},
		"securityContext": fields{
			"runAsNonRoot": true, "runAsUser": user, "runAsGroup": group, "fsGroup": group,
			"fsGroupChangePolicy": "OnRootMismatch",
			"seccompProfile":      fields{"type": "RuntimeDefault"},
		},
		// A claim is attached to one node at a time, so its pods keep together. The first may go anywhere.
		"affinity": fields{"podAffinity": fields{"requiredDuringSchedulingIgnoredDuringExecution": []fields{{
			"topologyKey": "kubernetes.io/hostname", "labelSelector": fields{"matchLabels": fields{claimLabel: name}},
		}}}},
		"volumes": []fields{
			{"name": "home", "persistentVolumeClaim": fields{"claimName": name}},
			{"name": "tmp", "emptyDir": fields{"medium": "Memory", "sizeLimit": d.config.Memory / 2}},
			{
				"name": "users", "downwardAPI": fields{
					"items": []fields{
						{"path": "passwd", "fieldRef": field("metadata.annotations['" + passwdAnnotation + "']")},
					},
				},
			},
		},
		"initContainers": first,
		"containers": []fields{d.confined(fields{
			"name": container,
			"command": []string{
				"prlimit", fmt.Sprint("--nproc=", d.config.Processes), "--core=0", "--",
				computers.Program, string(spec.Part), "--home", home, "--keep-for", server,
			},
			"env": []fields{{"name": "POD_IP", "valueFrom": fields{"fieldRef": field("status.podIP")}}},
			"volumeMounts": []fields{
				{"name": "home", "mountPath": home, "subPath": spec.Part.Folder()}, // apart from lost+found
				{"name": "tmp", "mountPath": "/tmp"},
				{"name": "users", "mountPath": "/etc/passwd", "subPath": "passwd", "readOnly": true},
			},
		})},
	}}
}

// confined completes a container.
func (d *Driver) confined(c fields) fields {
	c["image"] = d.config.Image
	c["securityContext"] = fields{
		"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true,
		"capabilities": fields{"drop": []string{"ALL"}},
	}
	c["resources"] = fields{
		"limits":   fields{"memory": d.config.Memory, "cpu": fmt.Sprintf("%.0fm", d.config.CPUs*1000)},
		"requests": fields{"memory": min(d.config.Memory, 256<<20), "cpu": "100m"},
	}
	// The file is on the node's disk and has no limit, so it goes where no command can reach it.
	c["terminationMessagePath"], c["terminationMessagePolicy"] = "/root/termination-log", "FallbackToLogsOnError"
	return c
}

// unlessEmpty leaves a field to the cluster's default.
func unlessEmpty(value string) any {
	if value == "" {
		return nil
	}
	return value
}
