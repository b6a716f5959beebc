package storage

import (
	"context"
	"os"
	"path/filepath"

	"openbot/cmd/openbot/internal/config"
	"openbot/computers"
	"openbot/db"
	"openbot/gateway/base/fault"
)

// OpenComputers opens the driver on the deployment's site: the one folder or engine that has the computers'
// files. If this server cannot reach that, away says so, and the driver must not be used.
func (st *Storage) OpenComputers(ctx context.Context, s config.Settings) (_ computers.Driver, away, err error) {
	// A server with its own database has no replicas, so whatever it finds is the site.
	driver, here, site, err := st.fixSite(ctx, s, s.Storage.DatabaseURL == "")
	switch {
	case err != nil || here == site.ID:
		return driver, nil, err
	case computers.Folders(filepath.Join(site.DataDir, "computers")).Is(site.ID):
		driver, err = OpenDriver(ctx, s, st.Store, site.DataDir)
		return driver, nil, err
	}
	away = fault.New(fault.Unavailable,
		"The computers' files are kept by the server on %s, in %s or its Docker engine, and that server is needed "+
			"for this. If they are lost for good, an administrator can start afresh with `openbot adopt`.",
		site.Host, site.DataDir)
	return driver, away, nil
}

// Adopt makes this server's folder or engine the site.
func (st *Storage) Adopt(ctx context.Context, s config.Settings) (db.ReplicaSite, error) {
	_, _, site, err := st.fixSite(ctx, s, true)
	return site, err
}

// fixSite records this server's site, here, unless one is recorded and replace is false. It returns the recorded one.
func (st *Storage) fixSite(
	ctx context.Context, s config.Settings, replace bool,
) (driver computers.Driver, here string, site db.ReplicaSite, err error) {
	if driver, err = OpenDriver(ctx, s, st.Store, st.Dir); err != nil {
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
			site, err = q.SiteFix(ctx, db.SiteFixParams{ID: here, Host: host, DataDir: st.Dir})
		}
		return err
	})
	return driver, here, site, err
}
