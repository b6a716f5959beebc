-- +goose Up
-- How many entries of a server's last list of tools could not be used.
ALTER TABLE mcp_servers ADD COLUMN left_out integer NOT NULL DEFAULT 0;
