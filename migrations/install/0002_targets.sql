ALTER TABLE `skill_candidates` ADD `audience` text;--> statement-breakpoint
UPDATE `skill_candidates` SET `audience` = 'team' WHERE `client` IS NOT NULL OR `author` = 'agent';
