CREATE TABLE `erased_messages` (
	`channel` text NOT NULL,
	`message_id` text NOT NULL,
	PRIMARY KEY(`channel`, `message_id`)
);
--> statement-breakpoint
CREATE TABLE `posts` (
	`channel` text NOT NULL,
	`message_id` text NOT NULL,
	`history` integer,
	`text` text,
	`audience` text NOT NULL,
	`at` integer NOT NULL,
	PRIMARY KEY(`channel`, `message_id`)
);
--> statement-breakpoint
ALTER TABLE `history` ADD `files` text;--> statement-breakpoint
CREATE INDEX `history_channel_time` ON `history` (`channel`,`at`);--> statement-breakpoint
-- Earlier erasures kept no message ids, so nothing older than this upgrade may be read back from a platform.
INSERT INTO `state` (`key`, `value`) SELECT 'erased-without-ids-at', unixepoch('subsec') * 1000 FROM `state` WHERE `key` = 'erasures';
