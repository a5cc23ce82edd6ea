package disk

import "errors"

// exchange is not needed where a rename is cheap.
func exchange(_, _ string) error { return errors.ErrUnsupported }
