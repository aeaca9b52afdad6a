// Alcove is a terminal chat client and memory debugger for agents that serve several tenants.
package main

import (
	"os"

	"alcove/internal/cli"
	_ "alcove/internal/startup/hold"
)

func main() {
	os.Exit(cli.Main())
}
