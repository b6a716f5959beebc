package speech

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
)

// MaxAudio is the most bytes in a recording, which is also OpenAI's limit.
const MaxAudio = 25_000_000

const (
	route     = "/audio/transcriptions"
	maxAnswer = 1 << 20
	timeout   = 3 * time.Minute
)

func (e Endpoint) transcribe(ctx context.Context, client *http.Client, name string, audio io.Reader) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := e.request(ctx, name, audio)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", fault.New(fault.Unavailable, "The transcription service could not be reached: %v.", web.Cause(err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return "", fault.New(fault.Unavailable, "The transcription service's answer broke off. Try again.")
	}
	var answer struct{ Text *string }
	if response.StatusCode != http.StatusOK || json.Unmarshal(body, &answer) != nil || answer.Text == nil {
		return "", e.refusal(response, body)
	}
	return strings.TrimSpace(db.Text(*answer.Text, maxAnswer)), nil
}

func (e Endpoint) request(ctx context.Context, name string, audio io.Reader) (*http.Request, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	// Writing to memory cannot fail.
	_ = form.WriteField("model", e.Model)
	_ = form.WriteField("response_format", "json")
	file, _ := form.CreateFormFile("file", "audio"+strings.ToLower(path.Ext(name)))
	size, err := io.Copy(file, io.LimitReader(audio, MaxAudio+1))
	switch {
	case err != nil:
		return nil, fault.New(fault.Invalid, "The recording could not be read to its end.")
	case size == 0:
		return nil, fault.New(fault.Invalid, "The recording is empty.")
	case size > MaxAudio:
		return nil, fault.New(fault.TooLarge, "A recording can be at most %d MB.", MaxAudio/1_000_000)
	}
	_ = form.Close()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.BaseURL+route, &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", form.FormDataContentType())
	if e.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.Key)
	}
	return request, nil
}

// refusal explains an answer that holds no text.
func (e Endpoint) refusal(response *http.Response, body []byte) error {
	var words string
	for _, field := range gjson.GetManyBytes(body, "error.message", "error", "detail", "message") {
		words = cmp.Or(words, field.String())
	}
	if e.Key != "" {
		words = strings.ReplaceAll(words, e.Key, "…")
	}
	words = db.Text(words, 300)
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		// The service's own words may quote a part of the key.
		return fault.New(fault.Unavailable,
			"The transcription service refused the key. An administrator should enter one that may transcribe.")
	case words != "":
		return fault.New(fault.Unavailable, "The transcription service answered %d: %s", status, words)
	case status == http.StatusOK || status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return fault.New(fault.Unavailable,
			"There is no transcription service at that address. It usually ends in /v1, and %s is added to it.", route)
	}
	return fault.New(fault.Unavailable, "The transcription service answered %d. Try again.", response.StatusCode)
}

// silence is a WAV file of one second: 16,000 samples of 16 bits, in one channel.
func silence() io.Reader {
	const header = "RIFF\x24\x7d\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00" +
		"\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data\x00\x7d\x00\x00"
	return bytes.NewReader(append([]byte(header), make([]byte, 32_000)...))
}
