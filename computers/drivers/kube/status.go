package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"openbot/computers"
)

// fatalWaitReasons are the reasons for which a container waits in vain.
var fatalWaitReasons = []string{
	"ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerConfigError", "CreateContainerError",
}

// state is that of the keeper's container, unless one that comes before it waits or has failed.
func (pod *object) state() containerState {
	for _, first := range pod.Status.InitContainerStatuses {
		if ended := first.State.Terminated; first.State.Waiting != nil || ended != nil && ended.ExitCode != 0 {
			return first.State
		}
	}
	if len(pod.Status.ContainerStatuses) == 0 {
		return containerState{}
	}
	return pod.Status.ContainerStatuses[0].State
}

func (pod *object) running() bool { return pod.state().Running != nil && pod.Status.PodIP != "" }

func (pod *object) ended() bool {
	return pod.Status.Phase == "Succeeded" || pod.Status.Phase == "Failed"
}

// willNotRun reports whether a pod has ended, is about to, or will never start.
func (pod *object) willNotRun() bool {
	state := pod.state()
	return pod.ended() || pod.Metadata.DeletionTimestamp != nil || state.Terminated != nil ||
		state.Waiting != nil && slices.Contains(fatalWaitReasons, state.Waiting.Reason)
}

// problem says, as a clause, what keeps a pod from running.
func (pod *object) problem() string {
	state := pod.state()
	switch {
	case state.Terminated != nil && state.Terminated.Reason == "OOMKilled":
		return "it ran out of memory"
	case pod.Metadata.DeletionTimestamp != nil:
		return "its pod was deleted"
	case pod.Status.Reason != "":
		return fmt.Sprintf("its node ended it (%s: %s)", pod.Status.Reason, strings.TrimSpace(pod.Status.Message))
	case state.Terminated != nil:
		var words computers.StderrTail
		_, _ = words.Write([]byte(state.Terminated.Message))
		return words.Exit(state.Terminated.ExitCode)
	case state.Running != nil:
		return "its pod stopped answering"
	case state.Waiting != nil && state.Waiting.Message != "":
		return fmt.Sprintf("its pod cannot start (%s: %s)", state.Waiting.Reason, state.Waiting.Message)
	}
	why := ""
	for _, condition := range pod.Status.Conditions {
		if condition.Type == "PodScheduled" && condition.Status == "False" {
			why = condition.Message
		}
	}
	return "its pod did not start in time: " +
		cmp.Or(why, fmt.Sprintf("`kubectl events -n %s` says why", pod.Metadata.Namespace))
}
