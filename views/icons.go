package views

import (
	"crypto/sha256"
	"fmt"
)

const (
	circle   = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z"
	document = "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zv5h5"
	tray     = "M4 16v2a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-2"
)

// icons are stroked paths on a 24-unit grid.
var icons = map[string]string{
	"activity": "M3 12h4l3-8 4 16 3-8h4",
	"alert": "M10.3 4.5 2.8 17.5a2 2 0 0 0 1.7 3h15a2 2 0 0 0 1.7-3l-7.5-13a2 2 0 0 0-3.4 0zM12 9.5v4M12 " +
		"17v.01",
	"bell":        "M6 10a6 6 0 0 1 12 0c0 5 2 7 2 7H4s2-2 2-7zm4 10.5h4",
	"microphone":  "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zm-3.5 5a6.5 6.5 0 0 0 13 0M12 17.5V21",
	"arrow-left":  "M19 12H5m6-6-6 6 6 6",
	"arrow-right": "M5 12h14m-6-6 6 6-6 6",
	"arrow-up":    "M12 19V5m-6 6 6-6 6 6",
	"ban":         circle + "M5.7 5.7l12.6 12.6",
	"bot":         "M9 6h6a6 6 0 0 1 0 12H9A6 6 0 0 1 9 6zm.5 4.5v3m5-3v3",
	"people": "M9 5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM2.5 19.5c1-5.5 12-5.5 13 0M16 5.3a3.5 3.5 0 0 1 0 " +
		"6.4m2.5 4.3c1.5.7 2.7 1.8 3 3.5",
	"pin":           "M9 4h6l-.5 6 3.5 4H6l3.5-4zm3 10v6.5",
	"chart":         "M4 4v16h16M9 16v-4m4.5 4V8m4.5 8v-6",
	"chat":          "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
	"check":         "m5 12.5 4.5 4.5L19 7",
	"chevron-left":  "m15 6-6 6 6 6",
	"chevron-right": "m9 6 6 6-6 6",
	"clip":          "m20 11.5-7.8 7.8a5 5 0 0 1-7.1-7.1l8-8a3.4 3.4 0 0 1 4.8 4.8l-8 8a1.7 1.7 0 0 1-2.4-2.4L15 7.2",
	"clock":         circle + "M12 7v5l3 2",
	"download":      tray + "M12 4v11m-4.5-4.5L12 15l4.5-4.5",
	"edit":          "m4 20 1-4.5L16.5 4a2.47 2.47 0 0 1 3.5 3.5L8.5 19z",
	"expand":        "M14 4h6v6m0-6-6 6M10 20H4v-6m0 6 6-6",
	"eye": "M2.5 12S6 5.5 12 5.5s9.5 6.5 9.5 6.5-3.5 6.5-9.5 6.5S2.5 12 2.5 12zM12 9.5a2.5 2.5 0 1 0 0 5 " +
		"2.5 2.5 0 0 0 0-5z",
	"file":    document,
	"folder":  "M3 7a2 2 0 0 1 2-2h4l2 3h8a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
	"gauge":   "M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z",
	"globe":   circle + "M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18",
	"hash":    "M5 9h15M4 15h15M10.5 4l-2 16m7-16-2 16",
	"help":    circle + "M9.5 9.5a2.5 2.5 0 1 1 3.8 2.1c-.8.5-1.3 1-1.3 1.9M12 16.8v.01",
	"history": "M3.5 12a8.5 8.5 0 1 0 2.7-6.2L3.5 8.5m0-5v5h5M12 8v4l3 2",
	"home":    "M4 10.5 12 4l8 6.5V19a1 1 0 0 1-1 1h-4.5v-6h-5v6H5a1 1 0 0 1-1-1z",
	"inbox":   "M3 13 6 5h12l3 8v4a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zh5l1.5 2.5h5L16 13h5",
	"info":    circle + "M12 11v5M12 8v.01",
	"key":     "M8 11.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM11.3 12.7 20 4m-3.5 3.5 3 3",
	"keyboard": "M4 6h16a1 1 0 0 1 1 1v10a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1V7a1 1 0 0 1 1-1zM7.5 10v.01M12 " +
		"10v.01M16.5 10v.01M8 14.5h8",
	"list": document + "M9 13h6m-6 4h4",
	"lock": "M7 10.5h10a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-6a2 2 0 0 1 2-2zm1 0v-3a4 4 0 0 1 8 " +
		"0v3",
	"menu":     "M4 7h16M4 12h16M4 17h16",
	"monitor":  "M5 4h14a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM8 20h8m-4-4v4",
	"moon":     "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
	"pause":    "M9 5v14m6-14v14",
	"play":     "M7 5v14l12-7z",
	"plug":     "M9 2v5m6-5v5M6 7h12v5a6 6 0 0 1-12 0zm6 11v4",
	"plus":     "M12 5v14m-7-7h14",
	"pointer":  "m5 4 5.5 16 2.7-6.8L20 10.5z",
	"refresh":  "M20 12a8 8 0 1 1-2.5-5.8L20 8.5m0-5v5h-5",
	"search":   "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zm5 12 4.5 4.5",
	"shield":   "M12 3 4.5 6v5.5c0 4.5 3 7.8 7.5 9.5 4.5-1.7 7.5-5 7.5-9.5V6zM9 12l2.2 2.2L15 10",
	"spark":    "M12 3c.8 5.5 3.5 8.2 9 9-5.5.8-8.2 3.5-9 9-.8-5.5-3.5-8.2-9-9 5.5-.8 8.2-3.5 9-9z",
	"stop":     "M8 6h8a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2z",
	"terminal": "m5 7 5 5-5 5m8 1h6",
	"trash":    "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
	"upload":   tray + "M12 15V4M7.5 8.5 12 4l4.5 4.5",
	"sliders":  "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
	"user":     "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5c1-6.5 14-6.5 15 0",
	"wheel":    circle + "M12 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM3.2 11 10 12m4 0 6.8-1M12 14v7",
	"x":        "m6 6 12 12M18 6 6 18",
}

// face is an avatar's colours and features.
type face struct{ ground, ink, eyes, mouth string }

func faceOf(seed string) face {
	eyes := []string{
		"M11.5 12v3m9-3v3", "M9.5 14.5q2-3.5 4 0m5 0q2-3.5 4 0", "M11.5 13.5v.6m9-.6v.6", "M11.5 12v3m7.5-1.3h3.5",
	}
	mouths := []string{"M12 20q4 3.5 8 0", "M13.5 21h5", "M13.5 21q4 1.5 6.5-1.5"}
	sum := sha256.Sum256([]byte(seed))
	hue := int(sum[0]) * 360 / 256
	return face{
		ground: fmt.Sprintf("oklch(0.86 0.085 %d)", hue),
		ink:    fmt.Sprintf("oklch(0.36 0.1 %d)", hue),
		eyes:   eyes[int(sum[1])%len(eyes)],
		mouth:  mouths[int(sum[2])%len(mouths)],
	}
}
