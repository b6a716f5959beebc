-- +goose Up
-- The endpoint that turns speech into text. Its key, if it needs one, is a credential.
CREATE TABLE transcription (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    base_url text NOT NULL,
    model    text NOT NULL
);

-- How a person is told that something waits or has finished. With no row, or no way, they are not.
CREATE TABLE notification_choices (
    person_id   text PRIMARY KEY REFERENCES people,
    way         text NOT NULL,
    of_turns    boolean NOT NULL DEFAULT true,
    -- Times of day such as '22:00', in the person's time zone, or both empty.
    quiet_from  text NOT NULL DEFAULT '',
    quiet_until text NOT NULL DEFAULT ''
);

-- A browser's Web Push subscription. The id is a digest of its address, which is sealed with its keys.
CREATE TABLE push_devices (
    id         text PRIMARY KEY,
    person_id  text NOT NULL REFERENCES people,
    name       text NOT NULL,
    sealed     bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX push_devices_person ON push_devices (person_id);

-- What a person has yet to be told. It is written by the statement that opens the approval or ends the turn.
CREATE TABLE notifications (
    person_id  text NOT NULL REFERENCES people,
    kind       text NOT NULL CHECK (kind IN ('approval', 'turn')),
    subject_id text NOT NULL,
    -- The delay lets an open page answer or read it first. Of a claimed one, this is the end of the claim.
    due_at     timestamptz NOT NULL DEFAULT now() + interval '3 seconds',
    attempts   integer NOT NULL DEFAULT 0,
    -- The push devices that have it already.
    reached    text[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (person_id, kind, subject_id)
);

-- Set once the person has asked for the work of a lapsed approval to be taken up again.
ALTER TABLE approvals ADD COLUMN taken_up boolean NOT NULL DEFAULT false;

-- What follows the + in the address at which a routine takes anybody's mail. Empty if it takes none.
ALTER TABLE routines ADD COLUMN mail_tag text NOT NULL DEFAULT '';
CREATE UNIQUE INDEX routines_mail_tag ON routines (mail_tag) WHERE mail_tag <> '';
ALTER TABLE routine_entries DROP CONSTRAINT routine_entries_cause_check,
    ADD CHECK (cause IN ('schedule', 'late', 'person', 'webhook', 'mail'));
DROP INDEX routine_entries_deliveries;
CREATE INDEX routine_entries_deliveries ON routine_entries (routine_id, due_at) WHERE cause IN ('webhook', 'mail');
