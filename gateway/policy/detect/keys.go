package detect

import "strings"

// keyFormats are the beginnings of vendors' keys, with the least length of what
// follows and the number of further parts that dots join to it.
var keyFormats = []struct {
	prefix      string
	least, dots int
}{
	{"sk-", 20, 0},                                                                   // OpenAI, Anthropic
	{"sk_live_", 16, 0}, {"sk_test_", 16, 0}, {"rk_live_", 16, 0}, {"whsec_", 24, 0}, // Stripe
	{"ghp_", 30, 0}, {"gho_", 30, 0}, {"ghu_", 30, 0}, {"ghs_", 30, 0}, {"ghr_", 30, 0}, {"github_pat_", 30, 0},
	{"glpat-", 20, 0},
	{"xoxb-", 20, 0}, {"xoxp-", 20, 0}, {"xoxa-", 20, 0}, {"xapp-", 20, 0}, // Slack
	{"AKIA", 16, 0}, {"ASIA", 16, 0}, // AWS
	{"AIza", 35, 0}, {"GOCSPX-", 24, 0}, {"ya29.", 30, 0}, // Google
	{"SG.", 20, 1}, // SendGrid
	{"hf_", 30, 0}, {"npm_", 30, 0}, {"pypi-", 50, 0}, {"gsk_", 40, 0}, {"xai-", 40, 0},
	{"dop_v1_", 60, 0}, {"shpat_", 30, 0}, {"ntn_", 40, 0}, {"lin_api_", 30, 0},
	{"obot_", 30, 0}, // OpenBot
	{"eyJ", 10, 2},   // a signed JSON web token
}

// keyEnd returns the end of the key at start, or 0.
func keyEnd(text string, start int) int {
	// A candidate is judged by its beginning, so that one that fails costs a bounded time.
	const view = 2048
	head := text[:min(len(text), start+view)]
	for _, format := range keyFormats {
		if format.prefix[0] != text[start] || !strings.HasPrefix(text[start:], format.prefix) {
			continue
		}
		body := start + len(format.prefix)
		end := skip(head, body, alnum|joiner)
		if end-body < format.least || !looksRandom(head[body:min(end, body+128)]) {
			return 0
		}
		end = skip(text, end, alnum|joiner)
		for range format.dots {
			if !strings.HasPrefix(text[end:], ".") || !is(text, end+1, alnum|joiner) {
				if end-start > view {
					return end
				}
				return 0
			}
			end = skip(text, end+1, alnum|joiner)
		}
		return end
	}
	return 0
}

// looksRandom tells a key from hyphenated words such as "sk-learn-pipelines-for-beginners".
func looksRandom(body string) bool {
	var seen uint8
	for i := 0; i < len(body); i++ {
		end := skip(body, i, alnum)
		if end-i >= 16 {
			return true
		}
		for ; i < end; i++ {
			seen |= classes[body[i]]
		}
	}
	return seen&alnum == alnum
}

// privateKeyEnd returns the end of the PEM private key at start, or 0. One with no last line ends with the text.
func privateKeyEnd(text string, start int) int {
	const begin, dashes = "-----BEGIN ", "-----"
	if !strings.HasPrefix(text[start:], begin) {
		return 0
	}
	label, _, _ := strings.Cut(text[start+len(begin):min(len(text), start+64)], dashes)
	if !strings.Contains(label, "PRIVATE KEY") {
		return 0
	}
	last := "-----END " + label + dashes
	if at := strings.Index(text[start:], last); at >= 0 {
		return start + at + len(last)
	}
	return len(text)
}
