package detect

import (
	"slices"
	"strings"
)

// issuers are the ranges of a card's first four digits, with the lengths issued in each.
var issuers = []struct {
	from, to string
	lengths  []int
}{
	{"4000", "4999", []int{16, 19}}, // Visa
	{"5100", "5599", []int{16}},     // Mastercard
	{"2221", "2720", []int{16}},     // Mastercard
	{"3400", "3499", []int{15}},     // American Express
	{"3700", "3799", []int{15}},     // American Express
	{"3000", "3059", []int{14, 16}}, // Diners Club
	{"3600", "3699", []int{14, 16}}, // Diners Club
	{"3800", "3999", []int{14, 16}}, // Diners Club
	{"3528", "3589", []int{16, 19}}, // JCB
	{"6011", "6011", []int{16, 19}}, // Discover
	{"6440", "6599", []int{16, 19}}, // Discover
	{"6200", "6299", []int{16, 19}}, // UnionPay
	{"2200", "2204", []int{16}},     // Mir
}

var separators = []string{" ", "-", ".", "+", "%20", "\u00a0", "\u2009", "\u202f", "\u2013"}

// separatorAt returns the separator at i, if a digit follows it.
func separatorAt(text string, i int) string {
	for _, s := range separators {
		if strings.HasPrefix(text[i:], s) && is(text, i+len(s), digit) {
			return s
		}
	}
	return ""
}

// cardEnd returns the end of the card number at start, or 0. The digits are
// unbroken or grouped as on a card. The previous value ended at done.
func cardEnd(text string, start, done int) int {
	end := skip(text, start, digit)
	before := text[done:start]
	phone := strings.HasSuffix(before, "+") && !is(text, start-2, alnum)
	fraction := strings.HasSuffix(before, ".") && is(text, start-2, digit)
	if phone || fraction {
		return 0
	}
	if end-start != 4 {
		if isCard(text[start:end]) && !is(text, end, letter) {
			return end
		}
		return 0
	}
	separator := separatorAt(text, end)
	if separator == "" {
		return 0
	}
	// The middle of a longer series of fours, such as a tracking number, is no card.
	if rest, joined := strings.CutSuffix(before, separator); joined && len(rest) >= 4 &&
		skip(rest, len(rest)-4, digit) == len(rest) && !is(rest, len(rest)-5, alnum) {
		return 0
	}
	digits := text[start:end]
	for len(digits) < 19 && separatorAt(text, end) == separator {
		group := end + len(separator)
		end = skip(text, group, digit)
		if end-group < 3 || end-group > 6 || is(text, end, letter) {
			return 0
		}
		digits += text[group:end]
		if isCard(digits) {
			return end
		}
	}
	return 0
}

func isCard(digits string) bool {
	if len(digits) < 14 {
		return false
	}
	for _, issuer := range issuers {
		if digits[:4] >= issuer.from && digits[:4] <= issuer.to {
			return slices.Contains(issuer.lengths, len(digits)) && luhn(digits)
		}
	}
	return false
}

func luhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			d = d*2%10 + d/5
		}
		sum += d
	}
	return sum%10 == 0
}

// ssnEnd returns the end of the number at start if it has the form 123-45-6789 and could be issued, or 0.
func ssnEnd(text string, start int) int {
	end := start + len("123-45-6789")
	if skip(text, start, digit) != start+3 ||
		skip(text, start+4, digit) != start+6 || skip(text, start+7, digit) != end {
		return 0
	}
	s := text[start:end]
	inLongerCode := is(text, end, letter) || is(text, end, joiner) && is(text, end+1, alnum) ||
		is(text, start-1, joiner) && is(text, start-2, alnum)
	if s[3] != '-' || s[6] != '-' || inLongerCode || s[:3] == "000" ||
		s[:3] == "666" || s[0] == '9' || s[4:6] == "00" || s[7:] == "0000" {
		return 0
	}
	return end
}

// ibanCountries lists the countries by the length of their IBANs.
var ibanCountries = map[int]string{
	15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK", 21: "CH HR LI LV",
	22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL", 24: "AD CZ ES MD PK RO SA SE SK TN VG",
	25: "LY PT ST", 26: "IS TR", 27: "BI DJ FR GR IT MC MR SM", 28: "AL AZ BY CY DO GT HU LB NI PL SV",
	29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "HN LC", 33: "RU",
}

var ibanLengths = func() map[string]int {
	lengths := map[string]int{}
	for length, countries := range ibanCountries {
		for country := range strings.FieldsSeq(countries) {
			lengths[country] = length
		}
	}
	return lengths
}()

// ibanEnd returns the end of the IBAN at start, or 0.
func ibanEnd(text string, start int) int {
	if skip(text, start, letter) != start+2 || !is(text, start+2, digit) || !is(text, start+3, digit) {
		return 0
	}
	length := ibanLengths[strings.ToUpper(text[start:start+2])]
	var code []byte
	end := start
	for ; len(code) < length && end < len(text); end++ {
		if is(text, end, alnum) {
			code = append(code, text[end])
		} else if text[end] != ' ' && text[end] != '-' || !is(text, end+1, alnum) {
			return 0
		}
	}
	if length == 0 || len(code) < length || is(text, end, alnum) {
		return 0
	}
	remainder := 0
	for _, c := range slices.Concat(code[4:], code[:4]) {
		if c <= '9' {
			remainder = (remainder*10 + int(c-'0')) % 97
		} else {
			remainder = (remainder*100 + int(c|0x20-'a') + 10) % 97
		}
	}
	if remainder != 1 {
		return 0
	}
	return end
}
