package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"openbot/computers"
	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/ops/replicas"
)

// openComputers opens the driver on the deployment's site: the one folder or engine that has the computers'
// files. If this server cannot reach that, away says so, and the driver must not be used.
func (st *storage) openComputers(ctx context.Context, s settings) (_ computers.Driver, away, err error) {
	// A server with its own database has no replicas, so whatever it finds is the site.
	driver, here, site, err := st.fixSite(ctx, s, s.Storage.DatabaseURL == "")
	switch {
	case err != nil || here == site.ID:
		return driver, nil, err
	case computers.Folders(filepath.Join(site.DataDir, "computers")).Is(site.ID):
		driver, err = openDriver(ctx, s, st.Store, site.DataDir)
		return driver, nil, err
	}
	return driver, fault.New(fault.Unavailable, "The computers' files are kept by the server on %s, in %s or its Docker engine, and that server is needed for this. "+
		"If they are lost for good, an administrator can start afresh with `openbot adopt`.", site.Host, site.DataDir), nil
}

func (st *storage) fixSite(ctx context.Context, s settings, replace bool) (driver computers.Driver, here string, site db.ReplicaSite, err error) {
	if driver, err = openDriver(ctx, s, st.Store, st.dir); err != nil {
		return nil, "", site, err
	}
	if sited, ok := driver.(computers.Sited); ok {
		if here, err = sited.Site(ctx); err != nil {
			return nil, "", site, err
		}
	}
	host, _ := os.Hostname()
	err = st.Tx(ctx, func(q *db.Queries) (err error) {
		if replace {
			err = q.SiteForget(ctx)
		}
		if err == nil {
			site, err = q.SiteFix(ctx, db.SiteFixParams{ID: here, Host: host, DataDir: st.dir})
		}
		return err
	})
	return driver, here, site, err
}

// wireReplicas opens the driver, and prepares this server to be one of several.
func (a *app) wireReplicas(ctx context.Context) (computers.Driver, error) {
	driver, away, err := a.storage.openComputers(ctx, a.settings)
	if err != nil {
		return nil, err
	}
	// The folder's lock admits one server at a time. The host's name tells copies of the folder apart.
	folder, err := computers.Mark(filepath.Join(a.storage.dir, "seat"))
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	a.core.Replicas, err = replicas.New(ctx, replicas.Config{Store: a.storage.Store, Secret: a.storage.key.Derive("replicas"),
		Seat: host + " " + a.storage.dir + " " + folder, Address: a.Web.PeerAddress, Web: a.address, Away: away})
	if err == nil {
		a.guard.Reserve(a.core.Replicas.Addresses)
	}
	return driver, err
}

// join comes last, since other replicas may then send work.
func (a *app) join(ctx context.Context) error {
	a.closers = append(a.closers, a.core.Replicas.Close)
	return a.core.Replicas.Join(ctx)
}

type adoptCommand struct {
	In  deploymentSettings `embed:""`
	Yes bool               `help:"Go ahead."`
}

func (c *adoptCommand) Run(ctx context.Context) error {
	if !c.Yes {
		return errors.New("every computer whose files are not in this server's folder or engine will start empty: add --yes to go ahead")
	}
	st, err := c.In.Storage.open(ctx)
	if err != nil {
		return err
	}
	defer st.Close()
	if keeping, err := st.ReplicasKeeping(ctx); err != nil {
		return err
	} else if keeping {
		return errors.New("a server that has the computers' files is running: stop it first")
	}
	return st.withAuditLog(ctx, func(_ *db.Store, auditLog *audit.Log, _ audit.Proof) error {
		_, _, site, err := st.fixSite(ctx, settings{Storage: c.In.Storage, Driver: c.In.Driver}, true)
		if err != nil {
			return err
		}
		says := "The server on " + site.Host + " now keeps the computers' files"
		fmt.Println(says + ". Start the servers, or restart those that run.")
		_, err = auditLog.Record(ctx, audit.Entry{Type: audit.ConfigurationChanged, TargetType: "computer", Payload: audit.Payload{Change: "computers_adopted", Says: says}})
		return err
	})
}
