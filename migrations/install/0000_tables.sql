CREATE TABLE `audit` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`at` integer NOT NULL,
	`action` text NOT NULL,
	`actor` text,
	`subject` text NOT NULL,
	`hash` text
);
--> statement-breakpoint
CREATE TABLE `due` (
	`client` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `held` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`key` text NOT NULL,
	`person` text NOT NULL,
	`client` text,
	`event` text NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `held_key_unique` ON `held` (`key`);--> statement-breakpoint
CREATE TABLE `outbox` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`key` text NOT NULL,
	`topic` text,
	`channel` text NOT NULL,
	`thread` text,
	`post` text,
	`open` integer DEFAULT false NOT NULL,
	`version` integer DEFAULT 1 NOT NULL,
	`due_at` integer,
	`sent` text NOT NULL,
	`sending_since` integer,
	`failures` integer DEFAULT 0 NOT NULL,
	`changed_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `outbox_key_unique` ON `outbox` (`key`);--> statement-breakpoint
CREATE INDEX `outbox_due` ON `outbox` (`due_at`);--> statement-breakpoint
CREATE INDEX `outbox_topic` ON `outbox` (`topic`);--> statement-breakpoint
CREATE TABLE `pairings` (
	`code` text PRIMARY KEY NOT NULL,
	`person` text NOT NULL,
	`name` text NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `pairings_person_unique` ON `pairings` (`person`);--> statement-breakpoint
CREATE TABLE `placements` (
	`client` text PRIMARY KEY NOT NULL,
	`shard` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `seen` (
	`key` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL,
	`client` text
);
--> statement-breakpoint
CREATE INDEX `seen_at` ON `seen` (`at`);--> statement-breakpoint
CREATE TABLE `shards` (
	`name` text PRIMARY KEY NOT NULL,
	`home` text NOT NULL,
	`scheduled` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `spend` (
	`day` text NOT NULL,
	`client` text NOT NULL,
	`usd` real NOT NULL,
	`calls` integer DEFAULT 0 NOT NULL,
	`input` integer DEFAULT 0 NOT NULL,
	`output` integer DEFAULT 0 NOT NULL,
	`cache_read` integer DEFAULT 0 NOT NULL,
	`cache_write` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`day`, `client`)
);
--> statement-breakpoint
CREATE TABLE `spool` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`key` text NOT NULL,
	`shard` text NOT NULL,
	`message` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `spool_shard` ON `spool` (`shard`);--> statement-breakpoint
CREATE TABLE `state` (
	`key` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `timers` (
	`key` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `timers_at` ON `timers` (`at`);--> statement-breakpoint
CREATE TABLE `skill_blobs` (
	`hash` text PRIMARY KEY NOT NULL,
	`bytes` blob NOT NULL
);
--> statement-breakpoint
CREATE TABLE `skill_candidates` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`folder` text NOT NULL,
	`hash` text NOT NULL,
	`base` text,
	`state` text NOT NULL,
	`author` text NOT NULL,
	`trigger` text NOT NULL,
	`checks` text NOT NULL,
	`source` text,
	`merges` text,
	`evidence` text,
	`warned` integer DEFAULT false NOT NULL,
	`client` text,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `skill_events` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`at` integer NOT NULL,
	`action` text NOT NULL,
	`name` text NOT NULL,
	`hash` text,
	`previous` text,
	`author` text,
	`source` text,
	`by` text NOT NULL,
	`trigger` text,
	`checks` text,
	`why` text,
	`others` text
);
--> statement-breakpoint
CREATE INDEX `skill_events_name` ON `skill_events` (`name`);--> statement-breakpoint
CREATE TABLE `skill_records` (
	`name` text PRIMARY KEY NOT NULL,
	`hash` text,
	`stamp` text DEFAULT '' NOT NULL,
	`author` text NOT NULL,
	`source` text,
	`pinned` integer DEFAULT false NOT NULL,
	`stale` integer DEFAULT false NOT NULL,
	`uses` integer DEFAULT 0 NOT NULL,
	`touched_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `skill_versions` (
	`hash` text PRIMARY KEY NOT NULL,
	`files` text NOT NULL
);
