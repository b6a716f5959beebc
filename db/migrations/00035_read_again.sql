-- +goose Up
-- The reader knows more formats, recognises scans and keeps a DOCX file's headings, so those files are read again.
UPDATE knowledge_documents SET indexed = '' WHERE problem <> '' OR path ILIKE '%.docx';
