-- +goose Up
-- The encoding of a source's text files that do not show their own; empty for none.
ALTER TABLE knowledge_sources ADD COLUMN encoding text NOT NULL DEFAULT '';

-- PDF files are read again, so that their scanned pages are named. Their passages stay meanwhile.
UPDATE knowledge_documents SET indexed = '' WHERE lower(path) LIKE '%.pdf' AND problem = '';
