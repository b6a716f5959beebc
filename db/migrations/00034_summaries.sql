-- +goose Up
-- A built-in coworker's running summary of what has been folded, and the id of the last message that it covers.
ALTER TABLE agent_states
    ADD COLUMN summary text NOT NULL DEFAULT '',
    ADD COLUMN summary_through text NOT NULL DEFAULT '';
