package tree

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAListingIsReadWholeOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		name := make([]byte, 1+random.IntN(6))
		for i := range name {
			name[i] = "a./\x00\xff"[random.IntN(5)]
		}
		stamp := Stamp{Mode: 0o100644, Size: random.Int64(), Changed: random.Int64(), Inode: random.Uint64()}
		data := append(header{stamp, int64(len(name))}.appendTo(nil), name...)
		entries, err := decodeListing(data)
		if err == nil {
			require.Equal(t, []Entry{{string(name), stamp}}, entries)
			require.NotRegexp(t, `(^|/)\.{0,2}(/|$)|\x00`, string(name))
		} else {
			require.Regexp(t, `(^|/)\.{0,2}(/|$)|\x00`, string(name))
		}
		_, err = decodeListing(data[:1+random.IntN(len(data)-1)])
		require.Error(t, err)
	}
}

func TestAScopeCoversWhatAWriteThereCanTouch(t *testing.T) {
	scope := Scope{"in/a.tar.gz"}
	for name, covered := range map[string]bool{
		"in": true, "in/a.tar.gz": true, "in/a.tar.gz/b": true, "in/a (2).tar.gz": true,
		"i": false, "in/a": false, "in/a.tar.gzip": false, "in/a (2)/b": false, "out": false,
	} {
		assert.Equal(t, covered, scope.Covers(name), name)
	}
}
