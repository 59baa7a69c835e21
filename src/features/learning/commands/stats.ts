// `/skills stats`: one client's figures, from the audiences that may be read where it is asked.
import { setImmediate as breathe } from 'node:timers/promises';
import { desc, eq, max } from 'drizzle-orm';
import type { Audience } from '../../../core/chat/audience.ts';
import { skillUses } from '../../../core/store/client-schema.ts';
import { UserError } from '../../../core/util/errors.ts';
import { literal } from '../../../core/util/text.ts';
import { shortHash } from '../../skills/bundle.ts';
import { bullets, type Desk, locate, type Subcommand } from '../../skills/commands/context.ts';
import { recordOf } from '../../skills/ledger.ts';
import { outcomeWording } from '../outcomes/messages.ts';
import { likeTasks } from '../outcomes/similar-tasks.ts';
import { ENOUGH, figuresOf } from '../outcomes/stats.ts';
import { MOST_TASKS, readTasks, tasksUsing } from '../outcomes/tasks.ts';

const MOST_SKILLS = 20;
const MOST_VERSIONS = 8;

const wordsOf = ({ client }: Desk) => outcomeWording[client.settings.language];

/** A DM's tasks count only in that DM. */
const audiencesAt = ({ places, by }: Desk): Audience[] => [
  'shared',
  'team',
  ...((places[0]?.channel ?? by.id) === by.id ? [`private:${by.id}` as const] : []),
];

function lineOf(desk: Desk, label: string, ids: string[]): string {
  const words = wordsOf(desk);
  const figures = figuresOf(readTasks(desk.client, ids));
  return `${label}: ${words.figures(figures)}${figures.tasks < ENOUGH ? ` ${words.thin}` : ''}`;
}

/** The tasks of each skill that was used, or of each version of one, the latest first. */
async function lastUsed(desk: Desk, limit: number, skill?: string): Promise<Map<string, string[]>> {
  const { client } = desk;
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
    await breathe();
    const ids = tasksUsing(client, skill ?? key, { version: skill && key, audiences: audiencesAt(desk) });
    if (ids.length && found.set(key, ids).size === limit) break;
  }
  return found;
}

async function overview(desk: Desk): Promise<string[]> {
  const lines: string[] = [];
  for (const [skill, ids] of await lastUsed(desk, MOST_SKILLS)) {
    await breathe();
    lines.push(lineOf(desk, `**${literal(skill)}**`, ids));
  }
  return lines.length ? [bullets(lines), wordsOf(desk).seeOne] : [];
}

async function compare(desk: Desk, written: string): Promise<string[]> {
  const [words, audiences, { client }] = [wordsOf(desk), audiencesAt(desk), desk];
  const { library, name } = locate(desk, written);
  const live = shortHash(recordOf(library, name)?.hash ?? '');
  const used = await lastUsed(desk, MOST_VERSIONS, name);
  if (used.size === 0) return [];
  const versions = [...new Set([live, ...used.keys()])].filter(Boolean).map((version) => {
    const label = version === live ? `${version} (${words.live})` : version;
    return lineOf(desk, label, used.get(version) ?? []);
  });
  const { before, after } = await likeTasks(client, name, audiences);
  const like = [lineOf(desk, words.before, before), lineOf(desk, words.after, after)];
  return [
    `${words.versions(literal(name))}\n${bullets(versions)}`,
    before.length ? `${words.likeTasks}\n${bullets(like)}` : words.noLikeTasks,
  ];
}

export const stats: Subcommand = async (desk, written) => {
  const words = wordsOf(desk);
  if (!desk.libraries.some(({ parent }) => parent)) throw new UserError(words.whichClient);
  const blocks = await (written ? compare(desk, written) : overview(desk));
  if (blocks.length === 0) return words.noTasks;
  return [...blocks, words.method(literal(desk.client.settings.name), MOST_TASKS, ENOUGH)].join('\n\n');
};
