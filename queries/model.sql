-- name: ModelChoiceGet :one
SELECT provider, base_url, model FROM model_choices;

-- name: ModelChoiceSet :exec
INSERT INTO model_choices (provider, base_url, model) VALUES ($1, $2, $3)
ON CONFLICT (only_row) DO UPDATE SET provider = $1, base_url = $2, model = $3;

-- name: ModelChoiceDelete :execrows
DELETE FROM model_choices;

-- name: ModelContextGet :one
SELECT coalesce((SELECT tokens FROM model_contexts WHERE model = $1), 0)::integer;

-- name: ModelContextList :many
SELECT * FROM model_contexts ORDER BY model;

-- name: ModelContextSet :exec
INSERT INTO model_contexts (model, tokens) VALUES ($1, $2) ON CONFLICT (model) DO UPDATE SET tokens = $2;

-- name: ModelContextDelete :exec
DELETE FROM model_contexts WHERE model = $1;

-- name: UsageAdd :exec
WITH monthly AS (
    INSERT INTO usage_months AS m (month, model, slot, input, cached, written, output)
    SELECT date_trunc('month', now(), 'UTC'), @model::text, hashtext(@turn_id::text) & 63, @input::bigint, @cached::bigint, @written::bigint, @output::bigint WHERE @builtin::boolean
    ON CONFLICT (month, model, slot) DO UPDATE SET input = m.input + excluded.input,
        cached = m.cached + excluded.cached, written = m.written + excluded.written, output = m.output + excluded.output
)
INSERT INTO usage_turns AS u (day, run_id, bot_id, person_id, model, builtin, calls, estimated_calls, input, cached, written, output)
VALUES (date_trunc('day', now(), 'UTC'), @turn_id::text, @coworker_id::text, @person_id::text, @model::text, @builtin::boolean,
    1, CASE WHEN @estimated::boolean THEN 1 ELSE 0 END, @input::bigint, @cached::bigint, @written::bigint, @output::bigint)
ON CONFLICT (day, run_id, bot_id, model, builtin) DO UPDATE SET calls = u.calls + 1,
    estimated_calls = u.estimated_calls + excluded.estimated_calls, input = u.input + excluded.input,
    cached = u.cached + excluded.cached, written = u.written + excluded.written, output = u.output + excluded.output;

-- name: UsageBy :many
-- The largest sums of a period: by turn, or else by day, bot, person and model, and the total.
-- For the latter the period's rows are added up once, into parts from which all sums are made.
WITH period AS NOT MATERIALIZED (
    SELECT * FROM usage_turns WHERE usage_turns.day >= @since::timestamptz AND usage_turns.day < @until::timestamptz
), parts AS (
    SELECT day, '' AS run_id, bot_id, person_id, model, sum(calls)::bigint AS calls, sum(estimated_calls)::bigint AS estimated_calls,
        sum(input)::bigint AS input, sum(cached)::bigint AS cached, sum(written)::bigint AS written, sum(output)::bigint AS output
    FROM period WHERE NOT @of_turns::boolean GROUP BY day, bot_id, person_id, model
    UNION ALL
    SELECT day, run_id, bot_id, person_id, model, calls, estimated_calls, input, cached, written, output FROM period
    WHERE @of_turns AND day = ANY (ARRAY(SELECT generate_series(sqlc.arg(since), sqlc.arg(until), '24 hours'::interval)))
        AND run_id = ANY (ARRAY(SELECT run_id FROM period WHERE run_id <> '' GROUP BY 1 ORDER BY sum(input + output) DESC, 1 LIMIT @most::int))
), sums AS (
    SELECT k.dimension, k.key, min(u.bot_id) AS bot_id, min(u.person_id) AS person_id, min(u.day) AS day,
        sum(u.calls) AS calls, sum(u.estimated_calls) AS estimated_calls, sum(u.input) AS input, sum(u.cached) AS cached, sum(u.output) AS output,
        sum(usage_cost(u.input, u.cached, u.written, u.output, p)) AS cost, bool_or(p.model IS NOT NULL) AS priced, bool_or(p.model IS NULL) AS unpriced,
        row_number() OVER (PARTITION BY k.dimension ORDER BY sum(u.input + u.output) DESC, k.key) AS place
    FROM parts u LEFT JOIN model_prices p ON p.model = u.model, LATERAL (
        SELECT 'day' AS dimension, to_char(u.day AT TIME ZONE 'UTC', 'YYYY-MM-DD') AS key UNION ALL SELECT 'bot', u.bot_id
        UNION ALL SELECT 'person', u.person_id UNION ALL SELECT 'model', u.model UNION ALL SELECT 'all', '' UNION ALL SELECT 'turn', u.run_id
    ) k
    WHERE (k.dimension = 'turn') = (u.run_id <> '')
    GROUP BY k.dimension, k.key
)
SELECT sums.dimension::text AS dimension, sums.key::text AS key, coalesce(bots.name, sums.bot_id)::text AS coworker,
    coalesce(people.email, '')::text AS person, sums.day::timestamptz AS day, sums.calls::bigint AS calls,
    sums.estimated_calls::bigint AS estimated_calls, sums.input::bigint AS input, sums.cached::bigint AS cached, sums.output::bigint AS output,
    sums.cost::float8 AS cost, sums.priced::boolean AS priced, sums.unpriced::boolean AS unpriced,
    EXISTS (SELECT FROM runs WHERE runs.id = sums.key) AS replayable
FROM sums LEFT JOIN bots ON bots.id = sums.bot_id LEFT JOIN people ON people.id = sums.person_id
WHERE sums.place <= @most::int ORDER BY sums.place;

-- name: UsageCapGet :one
-- The cap, and what counts towards it this month. With no cap, nothing is added up.
SELECT c.tokens, c.cost, spent.tokens::bigint AS spent_tokens, spent.cost::float8 AS spent_cost
FROM usage_caps c, LATERAL (
    SELECT coalesce(sum(u.input + u.output), 0) AS tokens, coalesce(sum(usage_cost(u.input, u.cached, u.written, u.output, p)), 0) AS cost
    FROM usage_months u LEFT JOIN model_prices p ON p.model = u.model
    WHERE (c.tokens IS NOT NULL OR c.cost IS NOT NULL) AND u.month = date_trunc('month', now(), 'UTC')
) spent;

-- name: UsageCapSet :exec
UPDATE usage_caps SET tokens = $1, cost = $2;

-- name: ModelPriceList :many
SELECT * FROM model_prices ORDER BY model;

-- name: ModelPriceSet :exec
INSERT INTO model_prices (model, input, cached, written, output) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (model) DO UPDATE SET input = $2, cached = $3, written = $4, output = $5;

-- name: ModelPriceDelete :exec
DELETE FROM model_prices WHERE model = $1;
