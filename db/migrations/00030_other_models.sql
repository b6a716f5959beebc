-- +goose Up
-- The models beside the main one. A conversation can choose any, and the backup answers while another is down.
CREATE TABLE other_models (
    model    text PRIMARY KEY,
    provider text NOT NULL,
    base_url text NOT NULL,
    backup   boolean NOT NULL DEFAULT false
);
CREATE UNIQUE INDEX other_models_backup ON other_models (backup) WHERE backup;

CREATE TABLE channel_models (
    channel_id text PRIMARY KEY REFERENCES channels ON DELETE CASCADE,
    model      text NOT NULL REFERENCES other_models ON DELETE CASCADE
);
