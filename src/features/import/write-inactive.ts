// Imports skills, schedules and MCP servers. Each stays inactive until a person enables it.

import path from 'node:path';
import { privateOwner } from '../../core/chat/audience.ts';
import { capabilitiesOf } from '../../core/chat/platforms.ts';
import { roleIn, teamPlaces } from '../../core/clients/roles.ts';
import { clientFile, setInSection } from '../../core/config/edit.ts';
import { readVariables, saveVariable } from '../../core/config/environment.ts';
import { isServerName } from '../../core/config/mcp.ts';
import { UserError } from '../../core/util/errors.ts';
import { slugOf } from '../../core/util/loose-json.ts';
import { redact } from '../../core/util/secrets.ts';
import { escapeInvisible } from '../../core/util/text.ts';
import { createSchedule, newPlan, nextAfter, pauseSchedule } from '../schedules/index.ts';
import {
  gatesOf,
  hubMessages,
  openCandidates,
  parseBundle,
  recordOf,
  scan,
  stage,
  textOf,
  withText,
  writeSkill,
} from '../skills/index.ts';
import { namesOtherClient, placeRoom } from './audiences.ts';
import type { ItemOf } from './items.ts';
import type { Ledger } from './ledger.ts';

/** Steward reads a skill's files by their paths inside it. */
const OWN_FOLDER = /(?:\{baseDir\}|\$\{HERMES_SKILL_DIR\})(\/?)/g;

const skillName = (written: string): string => slugOf(slugOf(written).slice(0, 64));

export function writeSkillItem(ledger: Ledger, { from, files, others, ...item }: ItemOf<'skill'>): void {
  const { client, source, dryRun, owner } = ledger.context;
  const { library } = client;
  const [id, name] = [`${source} ${from}`, skillName(item.name)];
  if (ledger.has('skill', id)) return void ledger.take('skill', id);
  if (!name) return void ledger.leave(from, 'unknownFile');
  const given = files.map(({ base64, ...file }) => ({ ...file, bytes: Buffer.from(base64, 'base64') }));
  const readable = given.filter(({ bytes }) => !bytes.includes(0)).map(({ path, bytes }) => `${path}\n${bytes}`);
  if ([name, textOf(given), ...readable].some((text) => namesOtherClient(ledger.context, text, others)))
    return void ledger.leave(from, 'namesOther');
  // Staging it would replace the candidate of that name that awaits review.
  if (openCandidates(library).some((one) => one.name === name)) return void ledger.leave(from, 'taken', name);

  const skill = parseBundle(given, name);
  const body = skill.body.replace(OWN_FOLDER, (_, slash) => (slash ? '' : '.'));
  const text = writeSkill({ ...skill, name, body }, textOf(given), { audience: 'team' });
  const bundle = withText(given, redact(text));
  if (!ledger.take('skill', id) || dryRun) return;
  const messages = hubMessages[client.settings.language];
  const replaces = [library, library.parent].some((one) => recordOf(one, name)?.hash);
  const warnings = [...(replaces ? [messages.replacesOther] : []), ...scan(bundle, messages)].map(escapeInvisible);
  const checks = { gates: gatesOf(name, bundle), duplicates: replaces ? 'upgrade' : 'unchecked', warnings } as const;
  const staged = { name, bundle, checks, author: 'person', trigger: `steward import ${source}`, by: owner } as const;
  stage(library, { ...staged, client: client.id }, teamPlaces(client));
}

export function writeSchedule(ledger: Ledger, item: ItemOf<'schedule'>): void {
  const { client, source, dryRun, owner } = ledger.context;
  const { from, room, name, prompt, when } = item;
  const id = `${source} ${item.id}`;
  if (ledger.has('schedule', id)) return void ledger.take('schedule', id);
  const place = placeRoom(ledger.context, room);
  if ('why' in place && place.why === 'otherClient') return void ledger.leave(from, 'otherClient');
  if (namesOtherClient(ledger.context, `${name}\n${prompt}`)) return void ledger.leave(from, 'namesOther');
  const audience = 'audience' in place ? place.audience : undefined;
  const person = audience && privateOwner(audience);
  const { channels, shared_channels } = client.settings;
  const role = person && roleIn(client, person);
  const channel = role ? person : [...channels, ...shared_channels].find((one) => one === room.address);
  if (!audience || !channel) return void ledger.leave(from, 'destination', room.address ?? room.name);

  const thread = capabilitiesOf(client, channel).threads === 'topics' ? item.thread : undefined;
  const here = { channel, thread, audience, clientFacing: audience === 'shared' || role === 'guest' };
  const by = { id: owner, name: 'Operator', outsider: false };
  const skills = item.skills.map((skill) => skillName(path.basename(skill)));
  // Skills are added after `newPlan`, which would reject them while they are in staging.
  const plan = { ...newPlan(client, here, by, { name, prompt: prompt || skills.join(', '), ...when }), skills };
  if (!plan.prompt || !plan.timing) return void ledger.leave(from, 'script');
  if (!nextAfter(plan.timing, plan.timezone, client.clock.now())) return void ledger.leave(from, 'over');
  if (ledger.take('schedule', id) && !dryRun) pauseSchedule(client, createSchedule(client, plan), owner);
}

export function writeServer(ledger: Ledger, { from, name, server, variables }: ItemOf<'mcp'>): void {
  const { client, source, dryRun } = ledger.context;
  const id = `${source} ${from}`;
  if (ledger.has('mcp', id)) return void ledger.take('mcp', id);
  if (!isServerName(name)) throw new UserError(`"${name}" cannot name a server.`);
  if (namesOtherClient(ledger.context, from)) return void ledger.leave(from, 'namesOther');
  const had = readVariables(path.join(client.folder, '.env'));
  const clash = Object.keys(variables).find((key) => key in had && had[key] !== variables[key]);
  if (clash || Object.hasOwn(client.settings.mcp, name)) return void ledger.leave(from, 'taken', clash ?? name);
  if (!ledger.take('mcp', id) || dryRun) return;
  for (const [key, value] of Object.entries(variables)) saveVariable(client.folder, key, value);
  const given = Object.entries(server).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]]));
  setInSection(clientFile(client, client.id), 'mcp', name, { enabled: false, ...Object.fromEntries(given) });
}
