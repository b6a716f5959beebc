package config

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// Storage says where a deployment keeps its data.
type Storage struct {
	DataDir     string `env:"OPENBOT_DATA_DIR" help:"Where the database, the key and the computers are kept. The user's data folder by default."`
	DatabaseURL string `env:"DATABASE_URL" help:"An outside PostgreSQL. By default the server runs its own."`
	Key         string `name:"encryption-key" env:"KEY_ENCRYPTION_KEY" help:"32 bytes in base64. By default a key is made in the data folder."`
}

// Folder returns the absolute path of the data folder.
func (s Storage) Folder() (string, error) {
	if s.DataDir != "" {
		return filepath.Abs(s.DataDir)
	}
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "openbot"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("this user has no home folder: set OPENBOT_DATA_DIR")
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "openbot"), nil
	}
	return filepath.Join(home, ".local", "share", "openbot"), nil
}

// Deployment are the settings that lead a command to the database and to the computers.
type Deployment struct {
	Storage Storage `embed:""`
	Driver  Driver  `embed:""`
}

// Settings returns these among settings that are otherwise empty.
func (d Deployment) Settings() Settings { return Settings{Storage: d.Storage, Driver: d.Driver} }
