-- +goose Up
-- Which replica does a job that only one may, such as holding a chat app's connection.
CREATE TABLE replica_named_leases (
    name       text PRIMARY KEY,
    replica_id text NOT NULL REFERENCES replicas ON DELETE CASCADE
);

-- A chat app that is set up. Its secret settings are in the vault.
CREATE TABLE chat_apps (
    app       text PRIMARY KEY,
    settings  jsonb NOT NULL,
    -- The id of its credential, which is new with each save.
    version   text NOT NULL,
    -- What its connection last reported.
    connected boolean NOT NULL DEFAULT false,
    problem   text NOT NULL DEFAULT ''
);

CREATE TABLE chat_link_codes (
    app        text NOT NULL REFERENCES chat_apps ON DELETE CASCADE,
    person_id  text NOT NULL REFERENCES people,
    hash       bytea NOT NULL UNIQUE,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (app, person_id)
);

-- A person's account at a chat app. All that the tables below hold of them ends with it.
CREATE TABLE chat_links (
    app          text NOT NULL REFERENCES chat_apps ON DELETE CASCADE,
    person_id    text NOT NULL REFERENCES people,
    account      text NOT NULL,
    account_name text NOT NULL,
    -- The address of a message to the person alone. Only the app's adapter reads an address.
    direct       text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (app, person_id),
    UNIQUE (app, account)
);

-- The channel that a conversation elsewhere is for one person.
CREATE TABLE chat_conversations (
    app        text NOT NULL,
    person_id  text NOT NULL,
    key        text NOT NULL,
    channel_id text NOT NULL REFERENCES channels ON DELETE CASCADE,
    -- Empty unless others can read the conversation.
    room       text NOT NULL,
    room_name  text NOT NULL,
    PRIMARY KEY (app, person_id, key),
    FOREIGN KEY (app, person_id) REFERENCES chat_links ON DELETE CASCADE
);

-- What has arrived. sealed is dropped once it is handled, and the row stays a week to recognise a repeat.
CREATE TABLE chat_events (
    id         text PRIMARY KEY,
    app        text NOT NULL REFERENCES chat_apps ON DELETE CASCADE,
    person_id  text,
    sealed     bytea,
    tries      integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (app, person_id) REFERENCES chat_links ON DELETE CASCADE
);
CREATE INDEX chat_events_open ON chat_events (app, person_id, created_at) WHERE sealed IS NOT NULL;

-- Where a routine's results go.
CREATE TABLE chat_routines (
    routine_id text PRIMARY KEY REFERENCES routines ON DELETE CASCADE,
    app        text NOT NULL,
    person_id  text NOT NULL,
    address    text NOT NULL,
    shared     boolean NOT NULL,
    room_name  text NOT NULL,
    FOREIGN KEY (app, person_id) REFERENCES chat_links ON DELETE CASCADE
);

-- Where a turn is answered. It is done once its answer is in the outbox.
CREATE TABLE chat_turns (
    run_id    text PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    app       text NOT NULL,
    person_id text NOT NULL,
    address   text NOT NULL,
    shared    boolean NOT NULL,
    room_name text NOT NULL,
    done      boolean NOT NULL DEFAULT false,
    FOREIGN KEY (app, person_id) REFERENCES chat_links ON DELETE CASCADE
);
CREATE INDEX chat_turns_open ON chat_turns (app) WHERE NOT done;

-- What is to be sent. sealed is dropped once it has been, and set again to replace the message.
CREATE TABLE chat_outbox (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    app         text NOT NULL REFERENCES chat_apps ON DELETE CASCADE,
    key         text NOT NULL,
    person_id   text,
    address     text NOT NULL,
    sealed      bytea,
    version     integer NOT NULL DEFAULT 0,
    -- The vendor's reference to the message.
    ref         text NOT NULL DEFAULT '',
    -- Set while the message is the card of an approval that waits.
    approval_id text NOT NULL,
    attempts    integer NOT NULL DEFAULT 0,
    problem     text NOT NULL DEFAULT '',
    due_at      timestamptz NOT NULL DEFAULT now(),
    UNIQUE (app, key),
    FOREIGN KEY (app, person_id) REFERENCES chat_links ON DELETE CASCADE
);
CREATE INDEX chat_outbox_open ON chat_outbox (app, id) WHERE sealed IS NOT NULL;
CREATE INDEX chat_outbox_cards ON chat_outbox (app) WHERE approval_id <> '';
