package kube

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPodSaysWhatKeepsItFromRunning(t *testing.T) {
	for _, c := range []struct {
		status, trouble string
		doomed          bool
	}{
		{`{"containerStatuses": [{"state": {"terminated": {"reason": "OOMKilled", "exitCode": 137}}}]}`, "it ran out of memory", true},
		{`{"phase": "Failed", "reason": "Evicted", "message": "Low on memory. "}`, "its node ended it (Evicted: Low on memory.)", true},
		{`{"initContainerStatuses": [{"state": {"terminated": {"exitCode": 1, "message": "mkdir: denied\n"}}}]}`, "it exited with status 1: mkdir: denied", true},
		{`{"initContainerStatuses": [{"state": {"waiting": {"reason": "ImagePullBackOff", "message": "no such image"}}}]}`, "its pod cannot start (ImagePullBackOff: no such image)", true},
		{`{"initContainerStatuses": [{"state": {"terminated": {}}}], "containerStatuses": [{"state": {"running": {}}}]}`, "its pod stopped answering", false},
		{`{"conditions": [{"type": "PodScheduled", "status": "False", "message": "Insufficient memory."}]}`, "its pod did not start in time: Insufficient memory.", false},
		{`{"containerStatuses": [{"state": {"waiting": {"reason": "ContainerCreating"}}}]}`, "its pod did not start in time: `kubectl events -n bots` says why", false},
	} {
		var pod object
		require.NoError(t, json.Unmarshal([]byte(`{"metadata": {"namespace": "bots"}, "status": `+c.status+`}`), &pod))
		assert.Equal(t, c.trouble, pod.problem())
		assert.Equal(t, c.doomed, pod.willNotRun(), c.status)
	}
}
