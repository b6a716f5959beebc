-- +goose Up
-- Whether a person has restored files of the turn, or undone that, since its coworker was last told.
ALTER TABLE checkpoints ADD COLUMN untold boolean NOT NULL DEFAULT false;
CREATE INDEX checkpoints_untold ON checkpoints (run_id) WHERE untold;
