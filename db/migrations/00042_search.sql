-- +goose Up
-- Text as a search compares it. The package search folds a query in the same way.
-- +goose StatementBegin
CREATE FUNCTION search_fold(words text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    folded text COLLATE "default" := words;
BEGIN
    IF octet_length(folded) > length(folded) THEN
        folded := translate(lower(normalize(folded, NFKD)), 'øłđðıς', 'olddiσ');
        folded := replace(replace(replace(replace(folded, 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'), 'þ', 'th');
    END IF;
    folded := regexp_replace(lower(folded), '[-‐''’‘.,_*`\u00ad\u200b-\u200d\ufeff\u0300-\u036f]+', '', 'g');
    RETURN regexp_replace(' ' || folded || ' ', '[\u0001-\u0020/\\:;!?"“”„«»()\[\]{}<>|=–—、。¿¡]+', ' ', 'g');
END $$;
-- +goose StatementEnd

UPDATE item_texts SET folded = search_fold(folded);

-- Passages gain the other spellings of their words, so no document is read or embedded again.
UPDATE knowledge_passages p SET words = p.words || to_tsvector('english', spelled.words)
FROM (
    SELECT o.id, string_agg(CASE WHEN word[1] ~ '^[A-Z]{2,3}$' THEN 'acronym' || lower(word[1]) ELSE search_fold(word[1]) END, ' ') AS words
    FROM knowledge_passages o JOIN knowledge_documents d ON d.id = o.document_id,
        regexp_matches(concat_ws(' ', regexp_replace(d.path, '^.*/|\.[^.]*$', '', 'g'), o.heading, o.text),
            '[[:alnum:]]+(?:(?:[-‐‑.,]|[''’][[:alpha:]]{2})[[:alnum:]]+)*', 'g') word
    WHERE word[1] ~ '^[A-Z]{2,3}$|[-‐‑.,''’ßæœþøłđðıςÆŒÞØŁĐÐ]'
    GROUP BY o.id
) spelled
WHERE spelled.id = p.id;
DELETE FROM knowledge_words;
INSERT INTO knowledge_words
SELECT d.source_id, word, count(*)
FROM knowledge_passages p JOIN knowledge_documents d ON d.id = p.document_id, unnest(tsvector_to_array(p.words)) word
GROUP BY 1, 2;

-- What a search of the audit log looks through in one row: its names, and its payload's values without their keys.
-- +goose StatementBegin
CREATE FUNCTION audit_text(event bigint) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT search_fold(concat_ws(' ', e.event_type, e.actor_id, e.bot_id, e.target_id, e.tool, e.host, e.rule, (
        SELECT string_agg(value #>> '{}', ' ')
        FROM audit_contents c, jsonb_path_query(c.payload::jsonb, 'strict $.** ? (@.type() == "string")') value
        WHERE c.event_id = e.id
    )) COLLATE "default") FROM audit_events e WHERE e.id = event
$$;
-- +goose StatementEnd

-- The sealer keeps each row's text, off the path of an action. It is no part of the proof.
CREATE TABLE audit_texts (
    event_id bigint PRIMARY KEY,
    folded   text NOT NULL
);
INSERT INTO audit_texts SELECT id, audit_text(id) FROM audit_events;

-- +goose StatementBegin
CREATE FUNCTION audit_forget_texts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE audit_texts SET folded = audit_text(event_id) WHERE event_id = ANY (ARRAY(SELECT event_id FROM removed));
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER forget_texts AFTER DELETE ON audit_contents REFERENCING OLD TABLE AS removed
FOR EACH STATEMENT EXECUTE FUNCTION audit_forget_texts();

-- Where pg_trgm cannot be had, a search reads the table.
-- +goose StatementBegin
DO $$
BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    EXECUTE 'CREATE INDEX audit_texts_trigrams ON audit_texts USING gin (folded gin_trgm_ops) WITH (gin_pending_list_limit = 512)';
EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'the audit log has no search index: %', SQLERRM;
END $$;
-- +goose StatementEnd

-- A declined approval counts as refused.
INSERT INTO audit_counts AS c
SELECT facet, name, date_trunc('hour', created_at, 'UTC'), 0, count(*), 0, 0
FROM audit_events e, LATERAL (VALUES ('host', host), ('bot', bot_id), ('actor', actor_id), ('all', 'all')) facets (facet, name)
WHERE event_type = 'approval.declined' AND name <> '' AND NOT EXISTS (SELECT FROM audit_unsealed WHERE event_id = e.id)
GROUP BY 1, 2, 3
ON CONFLICT (facet, hashtextextended(name, 0), hour) DO UPDATE SET refused = c.refused + excluded.refused;

-- A digest of the address that somebody typed before they were sent to their provider.
ALTER TABLE sign_in_attempts ADD COLUMN expected text NOT NULL DEFAULT '';
