package computer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path"

	"openbot/computers"
	"openbot/computers/shell"
	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/desktop"
	"openbot/gateway/policy"
)

type giveArgs struct {
	Path string `json:"path"`
}

// giveFile is judged as a read of the file and as showing it, with the kinds of data that it holds.
func (t *workspaceTools) giveFile(ctx context.Context, call *gateway.Call, args giveArgs) (calls.Fields, error) {
	session := t.sessions.Begin(call.Caller, computers.Shell)
	defer session.End()
	var file judgedFile
	var given db.GivenFile
	err := call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) (err error) {
			plan.Do = "Give " + args.Path
			plan.Did = "Gave " + args.Path
			file, err = examine(ctx, session, call.Secrets(), args.Path, channels.MaxGivenFile, plan)
			if err != nil {
				return err
			}
			plan.Effects = append(plan.Effects, policy.Facts{Intent: "show", File: policy.FileAt(file.Path)})
			return nil
		},
		Act: func(ctx context.Context) error {
			content, err := readAsJudged(ctx, session, file)
			if err != nil {
				return err
			}
			given, err = t.channels.Give(ctx, call.Caller, call.Secrets().Scrub(path.Base(file.Path)), content)
			return err
		},
	})
	if err != nil {
		return nil, err
	}
	result := calls.Fields{"id": given.ID, "name": given.Name, "bytes": given.Bytes}
	if call.Turn == "" {
		result["url"] = "/api/given-files/" + given.ID
	} else {
		result["notes"] = []string{"The channel shows it as a card. If you change the file, give it again."}
	}
	return result, nil
}

// readAsJudged returns a file's bytes, provided that it is still the one that was judged.
func readAsJudged(ctx context.Context, session *desktop.Session, file judgedFile) ([]byte, error) {
	stream, size, err := shell.Get(ctx, session.Conn, file.Place)
	if err != nil {
		return nil, session.Explain(err, false)
	}
	defer stream.Close()
	content := make([]byte, min(size, channels.MaxGivenFile+1))
	if _, err := io.ReadFull(stream, content); err != nil {
		return nil, calls.Stopf(calls.Failed, "%s could not be read to its end, so nothing was given.", file.Path)
	}
	if fmt.Sprintf("%x", sha256.Sum256(content)) != file.digest {
		return nil, calls.Stopf(calls.Stale, "%s changed after it was judged, so nothing was given.", file.Path)
	}
	return content, nil
}
