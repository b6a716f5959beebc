-- +goose Up
-- An API key's value is its credential's secret.
CREATE TABLE api_keys (
    credential_id text PRIMARY KEY REFERENCES credentials ON DELETE CASCADE,
    person_id     text NOT NULL REFERENCES people,
    host          text NOT NULL,
    variable      text NOT NULL,
    bots          text[] NOT NULL,
    UNIQUE (person_id, variable)
);

-- The hosts whose connections from a shell the server does not read.
CREATE TABLE exempt_hosts (
    host        text PRIMARY KEY,
    exempted_by text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now()
);
