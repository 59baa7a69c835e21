// `/skills stats`: one client's figures, from the audiences that may be read where it is asked.

import { setImmediate } from 'node:timers/promises';
import { desc, eq, max } from 'drizzle-orm';
import type { Audience } from '../../../core/chat/audience.ts';
import { UserError } from '../../../core/util/errors.ts';
import { escapeMarkdown } from '../../../core/util/text.ts';
import {
  bullets,
  hasClientLibrary,
  locate,
  recordOf,
  type SkillsContext,
  type Subcommand,
  shortHash,
} from '../../skills/index.ts';
import { outcomeMessages } from '../outcomes/messages.ts';
import { similarTasks } from '../outcomes/similar-tasks.ts';
import { figuresOf, MIN_TASKS } from '../outcomes/stats.ts';
import { skillUses } from '../outcomes/tables.ts';
import { MAX_TASKS, readTasks, tasksUsing } from '../outcomes/tasks.ts';

const MAX_SKILLS = 20;
const MAX_VERSIONS = 8;

const messagesOf = ({ client }: SkillsContext) => outcomeMessages[client.settings.language];

/** A DM's tasks count only in that DM. */
const audiencesAt = ({ places, by }: SkillsContext): Audience[] => [
  'shared',
  'team',
  ...((places[0]?.channel ?? by.id) === by.id ? [`private:${by.id}` as const] : []),
];

function lineOf(context: SkillsContext, label: string, ids: string[]): string {
  const messages = messagesOf(context);
  const figures = figuresOf(readTasks(context.client, ids));
  return `${label}: ${messages.figures(figures)}${figures.tasks < MIN_TASKS ? ` ${messages.thin}` : ''}`;
}

/** The tasks of each skill that was used, or of each version of one, the latest first. */
async function lastUsed(context: SkillsContext, limit: number, skill?: string): Promise<Map<string, string[]>> {
  const { client } = context;
  const column = skill ? skillUses.version : skillUses.skill;
  const keys = client.db
    .select({ key: column })
    .from(skillUses)
    .where(skill ? eq(skillUses.skill, skill) : undefined)
    .groupBy(column)
    .orderBy(desc(max(skillUses.at)))
    .all();
  const found = new Map<string, string[]>();
  for (const { key } of keys) {
    await setImmediate();
    const ids = tasksUsing(client, skill ?? key, { version: skill && key, audiences: audiencesAt(context) });
    if (ids.length && found.set(key, ids).size === limit) break;
  }
  return found;
}

async function overview(context: SkillsContext): Promise<string[]> {
  const lines: string[] = [];
  for (const [skill, ids] of await lastUsed(context, MAX_SKILLS)) {
    await setImmediate();
    lines.push(lineOf(context, `**${escapeMarkdown(skill)}**`, ids));
  }
  return lines.length ? [bullets(lines), messagesOf(context).seeOne] : [];
}

async function compare(context: SkillsContext, written: string): Promise<string[]> {
  const [messages, audiences, { client }] = [messagesOf(context), audiencesAt(context), context];
  const { library, name } = locate(context, written);
  const live = shortHash(recordOf(library, name)?.hash ?? '');
  const used = await lastUsed(context, MAX_VERSIONS, name);
  if (used.size === 0) return [];
  const versions = [...new Set([live, ...used.keys()])].filter(Boolean).map((version) => {
    const label = version === live ? `${version} (${messages.live})` : version;
    return lineOf(context, label, used.get(version) ?? []);
  });
  const { before, after } = await similarTasks(client, name, audiences);
  const like = [lineOf(context, messages.before, before), lineOf(context, messages.after, after)];
  return [
    `${messages.versions(escapeMarkdown(name))}\n${bullets(versions)}`,
    before.length ? `${messages.similarTasks}\n${bullets(like)}` : messages.noSimilarTasks,
  ];
}

export const stats: Subcommand = async (context, written) => {
  const messages = messagesOf(context);
  if (!hasClientLibrary(context)) throw new UserError(messages.whichClient);
  const blocks = await (written ? compare(context, written) : overview(context));
  if (blocks.length === 0) return messages.noTasks;
  return [...blocks, messages.method(escapeMarkdown(context.client.settings.name), MAX_TASKS, MIN_TASKS)].join('\n\n');
};
