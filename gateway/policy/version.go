package policy

import (
	"strconv"

	"openbot/gateway/base/fault"
)

// ParseVersion reads the number of a version.
func ParseVersion(text string) (int64, error) {
	version, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0, fault.New(fault.Invalid, "%q is not a version of the policy.", text)
	}
	return int64(version), nil
}
