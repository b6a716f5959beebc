// Package picture paints on screenshots, and joins them into larger ones.
package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// Quality is that of the JPEGs that a model or a card is given.
const Quality = 70

var (
	hiddenColor = image.NewUniform(color.Gray{0x30})
	markColor   = image.NewUniform(color.RGBA{0xe1, 0x1d, 0x48, 0xff})
)

// Label is a ref, and the place of its element.
type Label struct {
	Text  string
	Place image.Rectangle
}

// Overlay is what is painted on a screenshot.
type Overlay struct {
	Hidden []image.Rectangle // painted over
	Marks  []image.Rectangle // framed
	Labels []Label
}

// Paint returns a JPEG with the overlay on it.
func (o Overlay) Paint(shot []byte) ([]byte, error) {
	if len(o.Hidden)+len(o.Marks)+len(o.Labels) == 0 {
		return shot, nil
	}
	original, err := jpeg.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, err
	}
	canvas := image.NewRGBA(original.Bounds())
	draw.Draw(canvas, canvas.Bounds(), original, image.Point{}, draw.Src)
	for _, place := range o.Hidden {
		draw.Draw(canvas, place.Inset(-2), hiddenColor, image.Point{}, draw.Src)
	}
	for _, place := range o.Marks {
		outline(canvas, place.Inset(-6), 3)
	}
	for _, label := range o.Labels {
		outline(canvas, label.Place, 1)
	}
	for _, label := range o.Labels {
		label.write(canvas)
	}
	return encode(canvas)
}

func outline(canvas *image.RGBA, outer image.Rectangle, width int) {
	inner := outer.Inset(width)
	for _, side := range []image.Rectangle{
		{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)}, {outer.Min, image.Pt(inner.Min.X, outer.Max.Y)},
		{image.Pt(outer.Min.X, inner.Max.Y), outer.Max}, {image.Pt(inner.Max.X, outer.Min.Y), outer.Max},
	} {
		draw.Draw(canvas, side, markColor, image.Point{}, draw.Src)
	}
}

// write puts the label on the top right corner of its place, where it covers least of the text.
func (l Label) write(canvas *image.RGBA) {
	face := basicfont.Face7x13
	size := image.Pt(face.Advance*len(l.Text)+2, face.Height-1)
	place := l.Place.Intersect(canvas.Bounds())
	corner := image.Pt(max(place.Max.X-size.X, 0), max(place.Min.Y-size.Y*2/3, 0))
	draw.Draw(canvas, image.Rectangle{corner, corner.Add(size)}, markColor, image.Point{}, draw.Src)
	pen := font.Drawer{Dst: canvas, Src: image.White, Face: face, Dot: fixed.P(corner.X+1, corner.Y+face.Ascent)}
	pen.DrawString(l.Text)
}

// Tile is a part of a screenshot.
type Tile struct {
	JPEG []byte
	Part image.Rectangle
}

// Join puts tiles one below the other.
func Join(tiles []Tile) ([]byte, error) {
	var size image.Point
	for _, tile := range tiles {
		size = image.Pt(max(size.X, tile.Part.Dx()), size.Y+tile.Part.Dy())
	}
	canvas := image.NewRGBA(image.Rectangle{Max: size})
	top := 0
	for _, tile := range tiles {
		shot, err := jpeg.Decode(bytes.NewReader(tile.JPEG))
		if err != nil {
			return nil, err
		}
		draw.Draw(canvas, image.Rect(0, top, tile.Part.Dx(), top+tile.Part.Dy()), shot, tile.Part.Min, draw.Src)
		top += tile.Part.Dy()
	}
	return encode(canvas)
}

func encode(canvas image.Image) ([]byte, error) {
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, canvas, &jpeg.Options{Quality: Quality})
	return encoded.Bytes(), err
}
