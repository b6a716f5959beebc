package teams

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/chatapps"
)

// pack makes the app package: a manifest and the two icons that Teams requires.
func pack(settings chatapps.Settings, publicURL string) (chatapps.Package, error) {
	id := settings["appId"]
	if id == "" {
		return chatapps.Package{}, fault.New(fault.NotFound, "The package holds the app's id, so save that first.")
	}
	manifest := object{
		"$schema":         "https://developer.microsoft.com/json-schemas/teams/v1.17/MicrosoftTeams.schema.json",
		"manifestVersion": "1.17",
		"version":         "1.0.0",
		"id":              id,
		"name":            object{"short": "OpenBot"},
		"description": object{
			"short": "Give work to your AI coworkers.",
			"full":  "Write to a coworker, attach files, and answer what waits for your approval.",
		},
		"developer": object{
			"name": "OpenBot", "websiteUrl": publicURL, "privacyUrl": publicURL, "termsOfUseUrl": publicURL,
		},
		"icons":       object{"color": "color.png", "outline": "outline.png"},
		"accentColor": "#1F2937",
		"bots": []object{{
			"botId": id, "scopes": []string{"personal", "team", "groupChat"},
			"supportsFiles": true, "isNotificationOnly": false,
		}},
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name string, write func(io.Writer) error) error {
		file, err := archive.Create(name)
		if err != nil {
			return err
		}
		return write(file)
	}
	err := errors.Join(
		add("manifest.json", func(w io.Writer) error { return json.NewEncoder(w).Encode(manifest) }),
		add("color.png", func(w io.Writer) error { return png.Encode(w, icon(192, color.NRGBA{31, 41, 55, 255})) }),
		add("outline.png", func(w io.Writer) error { return png.Encode(w, icon(32, color.NRGBA{})) }),
		archive.Close(),
	)
	return chatapps.Package{
		Label: "App package", FileName: "openbot-teams.zip", MediaType: "application/zip", Content: out.Bytes(),
	}, err
}

// icon draws a white face, a ring with two eyes, on a background.
func icon(size int, background color.Color) image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, size, size))
	for y := range size {
		for x := range size {
			across := math.Abs((float64(x)+0.5)/float64(size) - 0.5)
			down := (float64(y)+0.5)/float64(size) - 0.5
			ring := math.Abs(math.Hypot(across, down)-0.29) < 0.04
			eye := math.Hypot(across-0.1, down+0.03) < 0.05
			picture.Set(x, y, background)
			if ring || eye {
				picture.Set(x, y, color.White)
			}
		}
	}
	return picture
}
