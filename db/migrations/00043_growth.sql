-- +goose Up
-- Where the part of a long thread that its agent gets begins, and what is kept of the rest.
ALTER TABLE agent_states ADD COLUMN earlier json NOT NULL DEFAULT '{}';

DROP VIEW usage_costs;
