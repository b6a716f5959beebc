package knowledge

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestVectorsGoByTheirIndexOrElseTheirOrder(t *testing.T) {
	for data, want := range map[string][][]float32{
		`{"index":1,"embedding":[2]},{"index":0,"embedding":[1]}`: {{1}, {2}},
		`{"embedding":[1]},{"index":1,"embedding":[2]}`:           {{1}, {2}},
		`{"embedding":[1]},{"embedding":[2]}`:                     {{1}, {2}},
		`{"index":1,"embedding":[2]}`:                             nil,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"data":[%s]}`, data)
		}))
		s := &Service{config: Config{ModelClient: server.Client()}}
		vectors, err := s.embed(t.Context(), Model{BaseURL: server.URL}, time.Minute, "one", "two")
		server.Close()
		assert.Equal(t, want, vectors, data)
		assert.Equal(t, want == nil, err != nil, data)
	}
}
