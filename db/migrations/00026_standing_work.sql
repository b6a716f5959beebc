-- +goose Up
-- Whether time_zone is that of the browser that the person last used, and not one that they chose.
ALTER TABLE people ADD COLUMN zone_from_browser boolean NOT NULL DEFAULT false;
