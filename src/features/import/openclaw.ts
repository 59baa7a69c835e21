// Reads an OpenClaw home: one agent's workspace, skills, schedules, MCP servers and history.
import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import JSON5 from 'json5';
import { leftOut, WrongSource } from '../../core/chat/chat-export.ts';
import type { PlatformDefinition } from '../../core/chat/platform-definition.ts';
import { readVariables } from '../../core/config/environment.ts';
import { MINUTE } from '../../core/util/clock.ts';
import { readText } from '../../core/util/files.ts';
import { foldersIn, isFolder, namesIn } from '../../core/util/folders.ts';
import { localId } from '../../core/util/ids.ts';
import { dig, type Fields, fieldsOf, listOf, stringOf } from '../../core/util/loose-json.ts';
import { parseJson } from '../../core/util/text.ts';
import { fromDatabase } from './database.ts';
import { attempt, fromFile, skillsIn, topicAndDate } from './files.ts';
import { addressOf, OWN, type Room, type Source, type SourceItem } from './items.ts';
import { serversIn } from './mcp.ts';
import { openClawHistory, roomOfKey } from './openclaw-history.ts';

function destinationOf(platforms: PlatformDefinition[], job: Fields): { room: Room; thread?: string } {
  const { mode, channel, to, threadId } = fieldsOf(job.delivery ?? job.payload);
  if (!to || mode === 'none' || mode === 'webhook')
    return { room: roomOfKey(platforms, stringOf(job.sessionKey)) ?? OWN };
  const named = platforms.find(({ id }) => stringOf(to).startsWith(`${id}:`));
  const target = stringOf(to).slice(named ? named.id.length + 1 : 0);
  const [, id = '', topic] = /^(?:(?:channel|group|user):)?(.*?)(?::(?:topic:)?(\d+))?$/s.exec(target) ?? [];
  const name = named?.id ?? stringOf(channel);
  const platform = platforms.find((one) => one.id === name);
  const address = addressOf(platform, id);
  const direct = address && platform?.isPerson(localId(address));
  const room: Room = { kind: direct ? 'bot' : 'closed', name: `${name}:${id}`, address };
  return { room, thread: topic ?? stringOf(threadId) };
}

function scheduleOf(platforms: PlatformDefinition[], job: Fields, usualZone: string): SourceItem {
  const name = stringOf(job.name ?? job.id);
  const from = `cron ${name}`;
  const { kind, expr, tz, everyMs, at, atMs } = fieldsOf(job.schedule);
  const prompt = stringOf(dig(job, 'payload', 'message') ?? dig(job, 'payload', 'text'));
  if (job.declarationKey) return leftOut(from, 'stock');
  if (!prompt || job.trigger || !['cron', 'every', 'at'].includes(stringOf(kind))) return leftOut(from, 'script');
  const timing =
    kind === 'cron'
      ? { cron: stringOf(expr) }
      : kind === 'every' && Number(everyMs) > 0
        ? { every_minutes: Number(everyMs) / MINUTE }
        : { at: stringOf(at ?? new Date(Number(atMs)).toJSON()) };
  // OpenClaw reads a one-off time with no offset as UTC.
  const when = { ...timing, timezone: kind === 'at' ? 'UTC' : stringOf(tz) || usualZone || undefined };
  const id = stringOf(job.id ?? job.jobId) || name;
  return { kind: 'schedule', from, id, ...destinationOf(platforms, job), name, prompt, when, skills: [] };
}

/** If the file is OpenClaw's template, keeps only the answers that were filled in. */
function identityOf(text: string): SourceItem {
  const from = 'IDENTITY.md';
  const isForm = /^[ \t]+_\(.*\)_$/m.test(text);
  const answers = text.replace(/^[ \t]+_\(.*\)_$/gm, '').match(/^- \*\*[^*\n]+:\*\*(?: *|\n +)\S.*/gm);
  if (isForm && !answers) return leftOut(from, 'stock');
  return { kind: 'identity', from, file: 'AGENTS.md', text: isForm && answers ? answers.join('\n') : text };
}

/** OpenClaw's template has instructions above its first section, a blank example, and links at its end. */
function profileOf(written: string): SourceItem {
  const from = 'USER.md';
  const text = written.replace(/<!--[^>]*status: superseded[^>]*-->\s*- .*/g, '');
  const sections = text.split(/^(?=## )/m);
  const isForm = sections.length > 1 && sections[0]?.includes('YYYY-MM-DD');
  const answers = sections
    .slice(1)
    .filter((section) => !section.startsWith('## Related'))
    .join('')
    .replace(/^(?!#|- | ).*$|^- .*\.\.\.$/gm, '');
  if (isForm && !/^- /m.test(answers)) return leftOut(from, 'stock');
  return { kind: 'memory', from, room: OWN, part: 'profile', text: isForm ? answers : text };
}

function* workspace(root: string): Generator<SourceItem> {
  for (const from of ['SOUL.md', 'AGENTS.md'])
    yield* fromFile(root, from, (text) => ({ kind: 'identity', from, file: 'AGENTS.md', text }));
  yield* fromFile(root, 'IDENTITY.md', identityOf);
  const memory = { kind: 'memory', room: OWN } as const;
  yield* fromFile(root, 'USER.md', profileOf);
  const main = namesIn(root).includes('MEMORY.md') ? 'MEMORY.md' : 'memory.md';
  yield* fromFile(root, main, (text) => ({ ...memory, from: main, part: 'snapshot', text }));
  for (const name of namesIn(path.join(root, 'memory'))) {
    const from = `memory/${name}`;
    if (!/\.md$/i.test(name)) yield leftOut(from, 'unknownFile');
    else yield* fromFile(root, from, (text) => ({ ...memory, from, part: 'archive', ...topicAndDate(name), text }));
  }
  for (const folder of ['skills', '.agents/skills']) yield* skillsIn(root, folder);
  const read = ['SOUL.md', 'AGENTS.md', 'IDENTITY.md', 'USER.md', main, 'memory', 'skills'];
  for (const name of namesIn(root)) if (!read.includes(name)) yield leftOut(name, 'unknownFile');
}

/** If the home was copied, the workspace inside it is preferred to the configured path. */
function workspaceOf(root: string, written: string, usual: string): string {
  if (!written) return path.join(root, usual);
  const [, inside] = /\.openclaw[^/\\]*[/\\](.+)/.exec(written) ?? [];
  if (inside && isFolder(path.join(root, inside))) return path.join(root, inside);
  return path.resolve(root, written.replace(/^~(?=\/|$)/, homedir()));
}

export async function* readOpenClaw({ path: root, agent: wanted, platforms }: Source): AsyncGenerator<SourceItem> {
  const text = (name: string) => readText(path.join(root, name));
  if (!['openclaw.json', 'workspace', 'agents'].some((name) => fs.existsSync(path.join(root, name))))
    throw new WrongSource();
  let [config, variables]: [Fields, Fields] = [{}, {}];
  yield* attempt('.env', () => {
    variables = readVariables(path.join(root, '.env'));
    return [];
  });
  yield* attempt('openclaw.json', () => {
    config = fieldsOf(JSON5.parse(text('openclaw.json') ?? '{}'));
    return [leftOut('openclaw.json, .env', 'settings')];
  });
  const { defaults, entries, list } = fieldsOf(config.agents);
  const agents = new Map([
    ...foldersIn(path.join(root, 'agents')).map((id) => [id, {}] as [string, unknown]),
    ...listOf(list).map((one) => [stringOf(dig(one, 'id')), one] as [string, unknown]),
    ...Object.entries(fieldsOf(entries)),
  ]);
  const ids = [...agents.keys()];
  const usual = ids.find((id) => dig(agents.get(id), 'default')) ?? (agents.has('main') ? 'main' : (ids[0] ?? 'main'));
  const agent = wanted ?? usual;
  if (agent !== usual && !agents.has(agent)) throw new WrongSource(ids.join(', ') || usual);
  for (const id of ids) if (id !== agent) yield leftOut(`agents/${id}`, 'agent', id);

  const known = { ...fieldsOf(config.env), ...fieldsOf(dig(config, 'env', 'vars')), ...variables };
  yield* serversIn(dig(config, 'mcp', 'servers'), known);
  const written = dig(agents.get(agent), 'workspace') ?? (agent === usual ? dig(defaults, 'workspace') : '');
  const folder = workspaceOf(root, stringOf(written), agent === usual ? 'workspace' : `workspace-${agent}`);
  if (isFolder(folder)) yield* workspace(folder);
  else yield leftOut(folder, 'missing');
  for (const skills of ['skills', `agents/${agent}/agent/workshop-skills`]) yield* skillsIn(root, skills);

  const zone = stringOf(dig(defaults, 'userTimezone'));
  const seen = new Set<unknown>();
  function* schedules(job: Fields): Generator<SourceItem> {
    if (job.id && seen.has(job.id)) return;
    seen.add(job.id);
    if ((job.agentId ?? usual) === agent) yield scheduleOf(platforms, job, zone);
    else yield leftOut(`cron ${stringOf(job.name)}`, 'agent', stringOf(job.agentId ?? usual));
  }
  yield* fromDatabase(root, 'state/openclaw.sqlite', function* (copy) {
    if (copy.columns('cron_jobs').length === 0) return;
    for (const { job_json } of copy.rows('select job_json from cron_jobs'))
      yield* schedules(fieldsOf(parseJson(stringOf(job_json))));
  });
  yield* attempt('cron/jobs.json', function* () {
    const { jobs } = fieldsOf(JSON5.parse(text('cron/jobs.json') ?? '{}'));
    for (const job of listOf(jobs)) yield* schedules(fieldsOf(job));
  });
  yield* openClawHistory(platforms, root, agent);
}
