CREATE TABLE `approvals` (
	`id` text PRIMARY KEY NOT NULL,
	`conversation` text NOT NULL,
	`run` text NOT NULL,
	`requesters` text NOT NULL,
	`tool` text NOT NULL,
	`input` text,
	`digest` text NOT NULL,
	`salt` text NOT NULL,
	`why` text NOT NULL,
	`sources` text NOT NULL,
	`state` text NOT NULL,
	`preview` text,
	`schedule` text,
	`decided_by` text,
	`reason` text,
	`asked_at` integer NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `approvals_state` ON `approvals` (`state`);--> statement-breakpoint
CREATE INDEX `approvals_run` ON `approvals` (`run`);--> statement-breakpoint
CREATE TABLE `audit` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`at` integer NOT NULL,
	`action` text NOT NULL,
	`actor` text,
	`subject` text NOT NULL,
	`hash` text
);
--> statement-breakpoint
CREATE TABLE `background_commands` (
	`id` text PRIMARY KEY NOT NULL,
	`conversation` text NOT NULL,
	`run` text NOT NULL,
	`requesters` text NOT NULL,
	`command` text NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `calls` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`conversation` text NOT NULL,
	`call_id` text,
	`tool` text NOT NULL,
	`input` text,
	`state` text NOT NULL,
	`approval` text,
	`waits_for` text,
	`images` text,
	`result` text DEFAULT '' NOT NULL,
	`untrusted` integer DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE INDEX `calls_conversation` ON `calls` (`conversation`);--> statement-breakpoint
CREATE TABLE `conversations` (
	`id` text PRIMARY KEY NOT NULL,
	`channel` text NOT NULL,
	`thread` text,
	`audience` text NOT NULL,
	`client_facing` integer DEFAULT false NOT NULL,
	`brief` text,
	`model` text,
	`voices` text NOT NULL,
	`heard_row` integer DEFAULT 0 NOT NULL,
	`heard_at` integer DEFAULT 0 NOT NULL,
	`reviewed_row` integer DEFAULT 0 NOT NULL,
	`review_failures` integer DEFAULT 0 NOT NULL,
	`skills` text DEFAULT '[]' NOT NULL,
	`tool_calls` integer DEFAULT 0 NOT NULL,
	`compressions` integer DEFAULT 0 NOT NULL,
	`active_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `conversations_channel` ON `conversations` (`channel`,`thread`);--> statement-breakpoint
CREATE TABLE `grants` (
	`id` text PRIMARY KEY NOT NULL,
	`run` text NOT NULL,
	`tool` text NOT NULL,
	`by` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `history` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`channel` text NOT NULL,
	`thread` text NOT NULL,
	`message_id` text,
	`audience` text NOT NULL,
	`kind` text NOT NULL,
	`speaker` text NOT NULL,
	`person` text,
	`text` text NOT NULL,
	`untrusted` integer DEFAULT false NOT NULL,
	`link` text,
	`run` text,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `history_place` ON `history` (`channel`,`thread`);--> statement-breakpoint
CREATE INDEX `history_kind` ON `history` (`kind`,`audience`);--> statement-breakpoint
CREATE INDEX `history_run` ON `history` (`run`);--> statement-breakpoint
CREATE UNIQUE INDEX `history_message` ON `history` (`channel`,`message_id`);--> statement-breakpoint
CREATE TABLE `inbox` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`conversation` text,
	`item` text NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `inbox_conversation` ON `inbox` (`conversation`);--> statement-breakpoint
CREATE TABLE `memory_changes` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`at` integer NOT NULL,
	`audience` text NOT NULL,
	`action` text NOT NULL,
	`by` text,
	`edits` text NOT NULL,
	`undone` integer DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE `messages` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`conversation` text NOT NULL,
	`role` text NOT NULL,
	`parts` text NOT NULL,
	`raw` text,
	`outside` text,
	`summary` integer DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE INDEX `messages_conversation` ON `messages` (`conversation`);--> statement-breakpoint
CREATE TABLE `mirrors` (
	`file` text PRIMARY KEY NOT NULL,
	`audience` text NOT NULL,
	`stamp` text NOT NULL
);
--> statement-breakpoint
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
CREATE TABLE `proposals` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`payload` text,
	`audience` text NOT NULL,
	`decider` text NOT NULL,
	`title` text NOT NULL,
	`body` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`id` text PRIMARY KEY NOT NULL,
	`conversation` text NOT NULL,
	`state` text NOT NULL,
	`origin` text NOT NULL,
	`parent` text,
	`task` text,
	`asked` integer,
	`requesters` text NOT NULL,
	`used` text NOT NULL,
	`steps` integer DEFAULT 0 NOT NULL,
	`tool_calls` integer DEFAULT 0 NOT NULL,
	`failed_calls` integer DEFAULT 0 NOT NULL,
	`follows_skill` integer DEFAULT false NOT NULL,
	`replies` integer DEFAULT 0 NOT NULL,
	`attempts` integer DEFAULT 0 NOT NULL,
	`retry_at` integer DEFAULT 0 NOT NULL,
	`rounds` text NOT NULL,
	`started_at` integer NOT NULL,
	`ended_at` integer
);
--> statement-breakpoint
CREATE INDEX `runs_state` ON `runs` (`state`,`conversation`);--> statement-breakpoint
CREATE INDEX `runs_time` ON `runs` (`started_at`);--> statement-breakpoint
CREATE INDEX `runs_conversation` ON `runs` (`conversation`,`started_at`);--> statement-breakpoint
CREATE INDEX `runs_parent` ON `runs` (`parent`);--> statement-breakpoint
CREATE INDEX `runs_task` ON `runs` (`task`);--> statement-breakpoint
CREATE TABLE `seen` (
	`key` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL,
	`client` text
);
--> statement-breakpoint
CREATE INDEX `seen_at` ON `seen` (`at`);--> statement-breakpoint
CREATE TABLE `segments` (
	`conversation` text PRIMARY KEY NOT NULL,
	`fingerprint` text NOT NULL,
	`model` text NOT NULL,
	`system` text NOT NULL,
	`tools` text NOT NULL,
	`known` text NOT NULL,
	`tokens` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE `state` (
	`key` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tasks` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`parent` text NOT NULL,
	`run` text NOT NULL,
	`call` integer NOT NULL,
	`goal` text NOT NULL,
	`brief` text NOT NULL,
	`sources` text NOT NULL,
	`child` text,
	`result` text
);
--> statement-breakpoint
CREATE TABLE `timers` (
	`key` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `timers_at` ON `timers` (`at`);--> statement-breakpoint
CREATE TABLE `trial_records` (
	`key` text PRIMARY KEY NOT NULL,
	`job` text NOT NULL,
	`audience` text NOT NULL,
	`value` text,
	`usd` real NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `usage` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`at` integer NOT NULL,
	`day` text NOT NULL,
	`model` text NOT NULL,
	`purpose` text NOT NULL,
	`conversation` text,
	`run` text,
	`input` integer NOT NULL,
	`output` integer NOT NULL,
	`cache_read` integer NOT NULL,
	`cache_write` integer NOT NULL,
	`usd` real NOT NULL
);
--> statement-breakpoint
CREATE INDEX `usage_day` ON `usage` (`day`,`usd`);--> statement-breakpoint
CREATE INDEX `usage_run` ON `usage` (`run`,`usd`);--> statement-breakpoint
CREATE TABLE `imported` (
	`key` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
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
--> statement-breakpoint
CREATE TABLE `answers` (
	`channel` text NOT NULL,
	`message_id` text NOT NULL,
	`run` text NOT NULL,
	PRIMARY KEY(`channel`, `message_id`)
);
--> statement-breakpoint
CREATE TABLE `feedback` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`run` text NOT NULL,
	`person` text NOT NULL,
	`source` text NOT NULL,
	`kind` text,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `feedback_run` ON `feedback` (`run`,`person`,`source`);--> statement-breakpoint
CREATE TABLE `skill_uses` (
	`task` text NOT NULL,
	`skill` text NOT NULL,
	`version` text NOT NULL,
	`at` integer NOT NULL,
	PRIMARY KEY(`task`, `skill`, `version`)
);
--> statement-breakpoint
CREATE INDEX `skill_uses_time` ON `skill_uses` (`skill`,`at`);--> statement-breakpoint
CREATE INDEX `skill_uses_version` ON `skill_uses` (`skill`,`version`,`at`);--> statement-breakpoint
CREATE TABLE `provider_spaces` (
	`name` text PRIMARY KEY NOT NULL,
	`audience` text NOT NULL,
	`place` text NOT NULL,
	`settings` text NOT NULL,
	`state` text NOT NULL,
	`sent_row` integer DEFAULT 0 NOT NULL,
	`first_message` integer,
	`waiting` text NOT NULL,
	`failures` integer DEFAULT 0 NOT NULL,
	`due_at` integer DEFAULT 0 NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `firings` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`schedule` text NOT NULL,
	`occasion` text NOT NULL,
	`trigger` text NOT NULL,
	`plan` text NOT NULL,
	`state` text NOT NULL,
	`late` integer DEFAULT false NOT NULL,
	`material` text,
	`cursor` text,
	`unread` text DEFAULT '[]' NOT NULL,
	`reply_to` text,
	`conversation` text,
	`detail` text,
	`due_at` integer NOT NULL,
	`started_at` integer,
	`ended_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `firings_occasion` ON `firings` (`schedule`,`occasion`);--> statement-breakpoint
CREATE INDEX `firings_state` ON `firings` (`state`,`schedule`);--> statement-breakpoint
CREATE TABLE `schedules` (
	`id` text PRIMARY KEY NOT NULL,
	`plan` text NOT NULL,
	`state` text NOT NULL,
	`next_at` integer,
	`note` text,
	`note_sources` text DEFAULT '[]' NOT NULL,
	`cursor` text,
	`failures` integer DEFAULT 0 NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `usage_days` (
	`day` text PRIMARY KEY NOT NULL,
	`usd` real NOT NULL
);
--> statement-breakpoint
CREATE TABLE `memory_versions` (
	`hash` text PRIMARY KEY NOT NULL,
	`audience` text NOT NULL,
	`lines` text NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tool_trace` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`run` text NOT NULL,
	`tool` text NOT NULL,
	`state` text NOT NULL,
	`history` integer,
	`ms` integer NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `tool_trace_run` ON `tool_trace` (`run`);