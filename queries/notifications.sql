-- name: TranscriptionGet :one
SELECT * FROM transcription;

-- name: TranscriptionSet :exec
INSERT INTO transcription (base_url, model) VALUES ($1, $2)
ON CONFLICT (only_row) DO UPDATE SET base_url = excluded.base_url, model = excluded.model;

-- name: TranscriptionClear :exec
DELETE FROM transcription;

-- name: NotificationChoiceGet :one
SELECT * FROM notification_choices WHERE person_id = $1;

-- name: NotificationChoiceSet :exec
INSERT INTO notification_choices (person_id, way, of_turns, quiet_from, quiet_until) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (person_id) DO UPDATE
SET way = excluded.way, of_turns = excluded.of_turns, quiet_from = excluded.quiet_from, quiet_until = excluded.quiet_until;

-- name: NotificationChoiceSuggest :exec
-- It leaves a way that the person has chosen.
INSERT INTO notification_choices (person_id, way) VALUES ($1, $2)
ON CONFLICT (person_id) DO UPDATE SET way = excluded.way WHERE notification_choices.way = '';

-- name: NotificationsWanted :one
SELECT EXISTS (SELECT FROM notification_choices WHERE way <> '');

-- name: NotificationsClaim :many
WITH due AS MATERIALIZED (
    SELECT person_id, kind, subject_id FROM notifications WHERE due_at <= now() ORDER BY due_at LIMIT 32 FOR UPDATE SKIP LOCKED
)
UPDATE notifications n SET due_at = now() + interval '2 minutes'
FROM due WHERE (n.person_id, n.kind, n.subject_id) = (due.person_id, due.kind, due.subject_id)
RETURNING n.*;

-- name: NotificationPostpone :exec
UPDATE notifications SET due_at = now() + make_interval(secs => sqlc.arg(seconds)), attempts = @attempts, reached = @reached
WHERE person_id = @person_id AND kind = @kind AND subject_id = @subject_id;

-- name: NotificationsRetime :exec
-- What was put off for quiet hours is looked at again. One that is claimed is due within two minutes.
UPDATE notifications SET due_at = now() WHERE person_id = $1 AND due_at > now() + interval '2 minutes';

-- name: NotificationDelete :exec
DELETE FROM notifications WHERE person_id = $1 AND kind = $2 AND subject_id = $3;

-- name: NotificationOfApproval :one
-- It finds nothing unless the approval still waits for this person.
SELECT a.kind, a.expires_at, a.admin_only, a.run_id, b.name AS coworker_name
FROM approvals a JOIN bots b ON b.id = a.bot_id JOIN working_people p ON p.id = @person_id
WHERE a.id = @id AND a.status = 'pending' AND a.expires_at > now()
  AND CASE WHEN a.admin_only THEN p.role = 'admin' ELSE p.id = a.person_id END;

-- name: NotificationOfTurn :one
-- It finds nothing if the person has read the channel, or if a later turn there will be told of in its place.
SELECT r.status, r.channel_id, b.name AS coworker_name
FROM runs r JOIN bots b ON b.id = r.bot_id JOIN working_people p ON p.id = r.person_id
JOIN channel_members m ON m.channel_id = r.channel_id AND m.person_id = r.person_id
WHERE r.id = @id AND m.unread AND NOT EXISTS (
    SELECT FROM runs later WHERE later.channel_id = r.channel_id AND later.person_id = r.person_id AND later.parent_id = ''
        AND later.created_at > r.created_at AND later.initiator_kind = r.initiator_kind AND later.status <> 'stopped');

-- name: PushDevicePut :exec
INSERT INTO push_devices (id, person_id, name, sealed) VALUES ($1, $2, $3, $4)
ON CONFLICT (id) DO UPDATE SET person_id = excluded.person_id, name = excluded.name, sealed = excluded.sealed;

-- name: PushDeviceList :many
SELECT * FROM push_devices WHERE person_id = $1 ORDER BY created_at;

-- name: PushDeviceDelete :execrows
DELETE FROM push_devices WHERE id = $1 AND person_id = $2;
