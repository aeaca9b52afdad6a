// A newer Go starts in the usual way, until its initTask has been compared with ours and this line raised.
//go:build !go1.27

package hold

import "alcove/internal/startup"

func init() { startup.Hold() }
