package server

import (
	"time"

	"openbot/gateway/people/notify"
)

func newNotify(o Options, core Core) (*notify.Service, error) {
	return notify.New(notify.Config{
		Store:     core.Store,
		Audit:     core.Audit,
		Vault:     core.Vault,
		Client:    core.Guard.Client(),
		PublicURL: o.URL,
		Secret:    o.Storage.Root.Derive("web push"),
		Now:       time.Now,
	})
}
