-- +goose Up
-- The languages of the browser that a person last used, parted by commas. Their coworkers' browsers ask for the same.
ALTER TABLE people ADD COLUMN languages text NOT NULL DEFAULT '';
