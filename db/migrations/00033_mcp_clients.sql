-- +goose Up
-- The MCP clients that have registered themselves. One that nobody has allowed is kept for a day.
CREATE TABLE mcp_clients (
    id            text PRIMARY KEY,
    name          text NOT NULL,
    redirect_uris text[] NOT NULL,
    secret_hash   bytea, -- null for a public client
    allowed       boolean NOT NULL DEFAULT false,
    created_at    timestamptz NOT NULL DEFAULT now()
);

-- A session of the kind oauth is a person's consent to one client for one coworker's MCP endpoint.
-- Its token_hash is that of the current access token.
ALTER TABLE sessions
    DROP CONSTRAINT sessions_kind_check,
    ADD CONSTRAINT sessions_kind_check CHECK (kind IN ('link', 'ticket', 'browser', 'api', 'oauth')),
    ADD COLUMN client_id         text NOT NULL DEFAULT '',
    -- The endpoint's path.
    ADD COLUMN resource          text NOT NULL DEFAULT '',
    ADD COLUMN access_expires_at timestamptz,
    -- The code, and after it each refresh token, is "family.secret". Only the latest matches grant_hash.
    ADD COLUMN family_hash       bytea UNIQUE,
    ADD COLUMN grant_hash        bytea,
    -- PKCE's challenge, and where the code was sent.
    ADD COLUMN challenge         text NOT NULL DEFAULT '',
    ADD COLUMN redirect_uri      text NOT NULL DEFAULT '';
