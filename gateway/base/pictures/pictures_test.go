package pictures

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPictureIsFittedOnWhite(t *testing.T) {
	for given, wanted := range map[image.Point]image.Point{{30, 20}: {30, 20}, {3136, 1}: {1568, 1}} {
		var transparent bytes.Buffer
		require.NoError(t, png.Encode(&transparent, image.NewNRGBA(image.Rectangle{Max: given})))
		data, err := ToJPEG(transparent.Bytes())
		require.NoError(t, err)
		fitted, err := jpeg.Decode(bytes.NewReader(data))
		require.NoError(t, err)
		assert.Equal(t, wanted, fitted.Bounds().Size())
		red, _, _, _ := fitted.At(0, 0).RGBA()
		assert.Greater(t, red, uint32(0xf000))

		_, err = ToJPEG(transparent.Bytes()[:40])
		assert.ErrorIs(t, err, ErrFormat)
	}
	_, err := ToJPEG([]byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"))
	assert.ErrorIs(t, err, ErrTooLarge)
}
