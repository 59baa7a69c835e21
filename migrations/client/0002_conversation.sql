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
CREATE INDEX `history_channel_time` ON `history` (`channel`,`at`);