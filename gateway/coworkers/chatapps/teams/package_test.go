package teams

import (
	"archive/zip"
	"bytes"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/coworkers/chatapps"
)

func TestThePackageNamesTheBotAndHasIconsOfTheRequiredSizes(t *testing.T) {
	file, err := pack(chatapps.Settings{"appId": "the-id"}, "https://openbot.test")
	require.NoError(t, err)
	archive, err := zip.NewReader(bytes.NewReader(file.Content), int64(len(file.Content)))
	require.NoError(t, err)
	var manifest struct {
		Icons struct{ Color, Outline string }
		Bots  []struct{ BotID string }
	}
	content, err := archive.Open("manifest.json")
	require.NoError(t, err)
	require.NoError(t, decode(content, &manifest))
	assert.Equal(t, "the-id", manifest.Bots[0].BotID)
	for name, size := range map[string]int{manifest.Icons.Color: 192, manifest.Icons.Outline: 32} {
		content, err := archive.Open(name)
		require.NoError(t, err)
		picture, err := png.DecodeConfig(content)
		require.NoError(t, err)
		assert.Equal(t, [2]int{size, size}, [2]int{picture.Width, picture.Height})
	}
}
