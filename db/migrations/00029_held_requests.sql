-- +goose Up
-- Set if the approval is of an HTTP request that is held on its way out, whose gesture has been made.
ALTER TABLE approvals ADD COLUMN held_request boolean NOT NULL DEFAULT false;
