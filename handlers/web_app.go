package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"openbot/static"
)

// webApp serves what makes the site installable. A service worker must be at the root of what it serves.
type webApp struct{}

type manifest struct {
	Name     string         `json:"name"`
	StartURL string         `json:"start_url"`
	Display  string         `json:"display"`
	Icons    []manifestIcon `json:"icons"`
}

type manifestIcon struct {
	Source  string `json:"src"`
	Sizes   string `json:"sizes"`
	Purpose string `json:"purpose"`
}

func (webApp) Routes(r *Router) {
	r.Public.GET("/worker.js", func(c echo.Context) error {
		return c.Blob(http.StatusOK, "text/javascript; charset=utf-8", static.File("worker/worker.js"))
	})
	r.Public.GET("/manifest.webmanifest", func(c echo.Context) error {
		c.Response().Header().Set("Content-Type", "application/manifest+json")
		c.Response().Header().Set("Cache-Control", "public, max-age=86400")
		return c.JSON(http.StatusOK, manifest{
			Name: r.config.Product, StartURL: "/", Display: "standalone",
			Icons: []manifestIcon{
				{static.URL("icons/192.png"), "192x192", "any"},
				{static.URL("icons/512.png"), "512x512", "any maskable"},
			},
		})
	})
}
