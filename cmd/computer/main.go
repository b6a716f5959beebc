// Command computer is installed beside openbot as openbot-computer. It is what runs inside a
// computer's compartment, and holds nothing of the server. Only a driver starts it.
package main

import "openbot/computers/program"

func main() { program.Main() }
