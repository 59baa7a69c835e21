ALTER TABLE `outbox` ADD `written_for` text DEFAULT 'team' NOT NULL;--> statement-breakpoint
UPDATE `outbox` SET `written_for` = 'client'
WHERE (`topic` IS NULL OR `topic` LIKE 'question-%') AND `channel` IN (SELECT `channel` FROM `conversations` WHERE `client_facing`);--> statement-breakpoint
UPDATE `outbox` SET `written_for` = 'sender' WHERE json_extract(`post`, '$.onlyFor') IS NOT NULL;
