package main

import (
	"fmt"

	"openbot/cmd/openbot/internal/config"
)

// settingsCommand prints the reference of the settings. `make generate` keeps it as .env.example.
type settingsCommand struct{}

func (settingsCommand) Run() error {
	_, err := fmt.Print(config.Reference())
	return err
}
