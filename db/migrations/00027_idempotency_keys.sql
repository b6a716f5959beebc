-- +goose Up
-- A request to the API that carried an Idempotency-Key, and its answer. Rows last a day.
CREATE TABLE idempotency_keys (
    -- A hash of the caller and the key.
    id         text PRIMARY KEY,
    -- Whose erasure takes the row.
    person_id  text REFERENCES people ON DELETE CASCADE,
    -- The request's hash. It is sealed, since a body may be little more than a password.
    request    bytea NOT NULL,
    -- Sealed. It is null until the request has been answered.
    answer     bytea,
    -- Renewed while the request runs. Past it, and with no answer, the outcome is unknown.
    busy_until timestamptz NOT NULL DEFAULT now() + interval '10 seconds',
    expires_at timestamptz NOT NULL DEFAULT now() + interval '1 day'
);
CREATE INDEX idempotency_keys_expiry ON idempotency_keys (expires_at);
