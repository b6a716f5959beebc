-- +goose Up
-- A workspace of which the server keeps checkpoints and marks. Its row is locked by whoever adds or sweeps chunks.
CREATE TABLE workspaces (
    id       text PRIMARY KEY,
    bot_id   text NOT NULL,
    -- Empty for a shared computer.
    owner_id text NOT NULL,
    -- Whether it may have chunks to which nothing refers.
    unswept  boolean NOT NULL DEFAULT true
);

-- Each entry as it was last seen. A path may be too long for an index, so its SHA-256 is the key.
CREATE TABLE workspace_files (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    path_hash    bytea NOT NULL,
    path         text NOT NULL,
    version      jsonb NOT NULL,
    PRIMARY KEY (workspace_id, path_hash)
);

-- The contents of versions, each piece once, by its SHA-256.
CREATE TABLE workspace_chunks (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id           text NOT NULL,
    data         bytea NOT NULL,
    PRIMARY KEY (workspace_id, id)
);
ALTER TABLE workspace_chunks ALTER data SET STORAGE EXTERNAL;

-- The seen.* of versions, each set once.
CREATE TABLE workspace_marks (
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    id           text NOT NULL,
    seen         jsonb NOT NULL,
    PRIMARY KEY (workspace_id, id)
);

-- Work whose changes have not been looked for yet. After a crash, it says whose they are.
CREATE TABLE workspace_writers (
    id           text PRIMARY KEY,
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    thread_id    text NOT NULL,
    run_id       text NOT NULL,
    seen         jsonb NOT NULL
);
CREATE INDEX workspace_writers_workspace ON workspace_writers (workspace_id);

-- A turn that changed a workspace.
CREATE TABLE checkpoints (
    run_id       text PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    workspace_id text NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    summary      text NOT NULL DEFAULT '',
    -- Whether the workspace could not be listed at some point of the turn.
    incomplete   boolean NOT NULL DEFAULT false,
    created_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX checkpoints_workspace ON checkpoints (workspace_id, created_at);

CREATE TABLE checkpoint_changes (
    run_id    text NOT NULL REFERENCES checkpoints ON DELETE CASCADE,
    path_hash bytea NOT NULL,
    path      text NOT NULL,
    change    jsonb NOT NULL,
    PRIMARY KEY (run_id, path_hash)
);

-- Deletes the chunks and marks to which no version refers.
-- +goose StatementBegin
CREATE FUNCTION workspace_sweep(workspace text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE workspaces SET unswept = false WHERE id = workspace;
    WITH versions AS MATERIALIZED (
        SELECT version FROM workspace_files WHERE workspace_id = workspace
        UNION ALL
        SELECT unnest(ARRAY[change -> 'before', change -> 'after', change -> 'displaced'])
        FROM checkpoint_changes JOIN checkpoints USING (run_id) WHERE workspace_id = workspace
    ), marks AS (
        DELETE FROM workspace_marks WHERE workspace_id = workspace AND id = ANY (ARRAY(
            SELECT id FROM workspace_marks WHERE workspace_id = workspace EXCEPT SELECT version ->> 'marks' FROM versions))
    )
    DELETE FROM workspace_chunks WHERE workspace_id = workspace AND id = ANY (ARRAY(
        SELECT id FROM workspace_chunks WHERE workspace_id = workspace
        EXCEPT SELECT jsonb_array_elements_text(version -> 'chunks') FROM versions));
END $$;
-- +goose StatementEnd
