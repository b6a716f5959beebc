// Command openapi prints the description of the JSON API. `make generate` keeps it as docs/openapi.yaml.
package main

import (
	"log"
	"os"

	"openbot/handlers/api"
)

func main() {
	text, err := api.OpenAPI()
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	if err != nil {
		log.Fatal(err)
	}
}
