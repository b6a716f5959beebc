// Package pictures turns a picture from outside into the one form that every model takes: a JPEG of modest size.
package pictures

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	_ "image/png" // for image.Decode
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // for image.Decode
)

// MaxBytes is the size of the largest picture that is read.
const MaxBytes = 20 << 20

const (
	// maxSide is the longest side past which providers scale a picture down themselves.
	maxSide   = 1568
	maxPixels = 50_000_000
)

// The reasons why a picture cannot be shown.
var (
	ErrFormat   = errors.New("it is damaged, or is not a PNG, JPEG, GIF or WebP picture")
	ErrTooLarge = errors.New("it is over the limit of 20 MiB or 50 megapixels")
)

// decoding lets one picture be decoded at a time, since a small file can take hundreds of megabytes.
var decoding sync.Mutex

// Named reports whether a file's name is that of a picture.
func Named(file string) bool {
	extensions := []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".avif"}
	return slices.Contains(extensions, strings.ToLower(path.Ext(file)))
}

// ToJPEG scales a picture down to fit, and puts white behind its transparent parts. Its metadata is left out.
func ToJPEG(data []byte) ([]byte, error) {
	if len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	data = withoutPNGMetadata(data)
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || size.Width < 1 || size.Height < 1 {
		return nil, ErrFormat
	}
	if size.Width > maxPixels/size.Height {
		return nil, ErrTooLarge
	}
	decoding.Lock()
	defer decoding.Unlock()
	source, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, ErrFormat
	}
	longest := max(size.Width, size.Height, maxSide)
	fitted := image.NewRGBA(image.Rect(0, 0, max(1, size.Width*maxSide/longest), max(1, size.Height*maxSide/longest)))
	draw.Draw(fitted, fitted.Bounds(), image.White, image.Point{}, draw.Src)
	draw.BiLinear.Scale(fitted, fitted.Bounds(), source, source.Bounds(), draw.Over, nil)
	var encoded bytes.Buffer
	err = jpeg.Encode(&encoded, fitted, &jpeg.Options{Quality: 85})
	return encoded.Bytes(), err
}

// withoutPNGMetadata keeps only the chunks of a PNG that hold its pixels. Browsers pass over a damaged
// colour profile or comment, and Go's decoder refuses the whole picture. Other data is returned as it is.
func withoutPNGMetadata(data []byte) []byte {
	const signature = "\x89PNG\r\n\x1a\n"
	const frame = 12 // a chunk's length, type and checksum
	rest, isPNG := bytes.CutPrefix(data, []byte(signature))
	if !isPNG {
		return data
	}
	kept := []byte(signature)
	for len(rest) >= frame {
		end := min(frame+int64(binary.BigEndian.Uint32(rest)), int64(len(rest)))
		switch string(rest[4:8]) {
		case "IHDR", "PLTE", "tRNS", "IDAT", "IEND":
			kept = append(kept, rest[:end]...)
		}
		rest = rest[end:]
	}
	return kept
}
