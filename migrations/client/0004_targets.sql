ALTER TABLE `approvals` ADD `grant_target` text;--> statement-breakpoint
ALTER TABLE `grants` ADD `target` text;--> statement-breakpoint
ALTER TABLE `grants` ADD `audience` text DEFAULT 'team' NOT NULL;--> statement-breakpoint
ALTER TABLE `skill_candidates` ADD `audience` text;--> statement-breakpoint
-- A grant keeps only the target of the call that gave it. Where that call is gone, so is the grant.
UPDATE `approvals` SET `grant_target` = CASE
	WHEN `tool` = 'send_message' THEN json_object('channel', `input` ->> 'channel')
	WHEN `tool` IN ('read_file', 'write_file', 'edit_file', 'delete_file', 'send_file') THEN json_object('path', `input` ->> 'path')
	WHEN `tool` GLOB 'github_*' AND `input` ->> 'repository' IS NOT NULL THEN json_object('repository', lower(`input` ->> 'repository'))
	WHEN `tool` = 'run_command' THEN json_object('command', `input` ->> 'command')
	ELSE json_remove(`input`, '$.text', '$.body', '$.content', '$.message', '$.markdown', '$.title', '$.subject', '$.description', '$.comment')
END
WHERE `why` = 'policy' AND `digest` <> '' AND (`state` = 'pending' OR `id` IN (SELECT `id` FROM `grants`));--> statement-breakpoint
UPDATE `grants` SET `target` = `approvals`.`grant_target`, `audience` = coalesce(`conversations`.`brief` ->> 'setIn', `conversations`.`audience`)
FROM `approvals` JOIN `conversations` ON `conversations`.`id` = `approvals`.`conversation`
WHERE `approvals`.`id` = `grants`.`id`;--> statement-breakpoint
DELETE FROM `grants` WHERE `target` IS NULL;
