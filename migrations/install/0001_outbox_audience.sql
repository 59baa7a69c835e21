ALTER TABLE `outbox` ADD `written_for` text DEFAULT 'team' NOT NULL;--> statement-breakpoint
UPDATE `outbox` SET `written_for` = 'sender' WHERE NOT `open`;
