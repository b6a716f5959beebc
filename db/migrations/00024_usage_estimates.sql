-- +goose Up
-- NULL is no cap, and a cap of 0 stops all calls. The zeros stored so far stood for no cap.
ALTER TABLE usage_caps ALTER tokens DROP NOT NULL, ALTER cost DROP NOT NULL;
UPDATE usage_caps SET tokens = nullif(tokens, 0), cost = nullif(cost, 0);

-- How many of the calls have figures that were estimated, since the provider gave none.
ALTER TABLE usage_turns ADD estimated_calls bigint NOT NULL DEFAULT 0;

DROP VIEW usage_costs;
CREATE VIEW usage_costs AS
SELECT u.day, u.run_id, u.bot_id, u.person_id, u.model, u.builtin, u.calls, u.estimated_calls,
    u.input, u.cached, u.output, p.model IS NOT NULL AS priced,
    usage_cost(u.input, u.cached, u.written, u.output, p) AS cost
FROM usage_turns u LEFT JOIN model_prices p ON p.model = u.model;
