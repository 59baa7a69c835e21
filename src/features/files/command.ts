// The `files` command: lists earlier versions of workspace files, restores one, or offers a file for sharing.

import fs from 'node:fs';
import { privateOwner, type Scope, visibleAudiences } from '../../core/chat/audience.ts';
import { action } from '../../core/chat/button-action.ts';
import type { Sender } from '../../core/chat/events.ts';
import type { Role } from '../../core/chat/inbox.ts';
import { commandPrefix } from '../../core/chat/platforms.ts';
import type { Client } from '../../core/clients/client.ts';
import { usageOf } from '../../core/commands/arguments.ts';
import type { CommandContext, Reply } from '../../core/commands/command.ts';
import type { ClientPress } from '../../core/decisions/kind.ts';
import { addAudit } from '../../core/store/audit.ts';
import { localTime } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { attempt } from '../../core/util/files.ts';
import { sha256 } from '../../core/util/ids.ts';
import { clip, escapeMarkdown, firstWord } from '../../core/util/text.ts';
import { fileMessages } from './messages.ts';
import { offerToShare } from './share-file.ts';
import { isTooLargeToKeep, keptVersions, MAX_VERSION_MB, type Version, versionDays, versionsOf } from './versions.ts';
import { atPath, candidatesFor, locate } from './workspace.ts';
import { saveFile } from './workspace-changes.ts';

const MAX_LISTED = 15;
const MAX_BUTTONS = 5;

interface ModelCaller {
  client: Client;
  scope: Scope;
  role: Role;
}

const messagesOf = (client: Client) => fileMessages[client.settings.language].versions;
const timeOf = ({ settings }: Client, { keptAt }: Version) => localTime(keptAt, settings.timezone);

/** Guests see only their private files' versions: the team may have replaced a shared file to withdraw it. */
const audiencesOf = ({ scope, role }: ModelCaller) =>
  visibleAudiences(scope).filter((audience) => role !== 'guest' || privateOwner(audience));

/** A version's id. It fits in a Telegram button, and does not change when newer versions are added. */
const tokenOf = ({ audience, relative, keptAt }: Version): string =>
  sha256(`${audience}/${relative}/${keptAt}`).slice(0, 20);

async function allVersions(asker: ModelCaller): Promise<Version[]> {
  const all: Version[] = [];
  for (const audience of audiencesOf(asker))
    for await (const one of keptVersions(asker.client, audience)) all.push(one);
  return all.sort((a, b) => b.keptAt - a.keptAt);
}

/** In a DM a path can mean a workspace file or a private one. Both are tried, since the file may be deleted. */
const versionsAt = (asker: ModelCaller, given: string): Promise<Version[]> =>
  atPath(given, asker, (at) => {
    const meanings = [at, ...candidatesFor(given, asker)].filter(({ audience }) =>
      audiencesOf(asker).includes(audience),
    );
    const found = meanings.map((one) => versionsOf(asker.client, one)).find((versions) => versions.length);
    if (!found) throw new UserError(messagesOf(asker.client).none(escapeMarkdown(clip(given, 200))));
    return found;
  });

/** Where a version is restored to. Undefined if a symlink now points that path at another audience's folder. */
const homeOf = (asker: ModelCaller, { name, audience }: Version) =>
  attempt(() => candidatesFor(name, asker).find((at) => at.audience === audience));

async function overview(asker: ModelCaller, mark: string): Promise<Reply> {
  const { client } = asker;
  const words = messagesOf(client);
  const latest = new Map<string, Version>();
  for (const version of await allVersions(asker)) if (!latest.has(version.name)) latest.set(version.name, version);
  const rows = [...latest.values()].slice(0, MAX_LISTED).map((version) => {
    const gone = fs.existsSync(homeOf(asker, version)?.real ?? '') ? '' : ` · ${words.deleted}`;
    return `- ${escapeMarkdown(clip(version.name, 200))} · ${timeOf(client, version)}${gone}`;
  });
  if (latest.size > MAX_LISTED) rows.push(`- ${words.more(latest.size - MAX_LISTED)}`);
  const limits = words.limits(versionDays(client.settings.retention), MAX_VERSION_MB);
  return [
    ...(rows.length ? [words.recent, rows.join('\n')] : [words.nothing]),
    `${words.howToList(mark)} ${limits}`,
  ].join('\n\n');
}

async function listVersions(asker: ModelCaller, given: string, mark: string): Promise<Reply> {
  const { client } = asker;
  const words = messagesOf(client);
  const versions = await versionsAt(asker, given);
  const rows = versions
    .slice(0, MAX_LISTED)
    .map((one, index) => `${index + 1}. ${timeOf(client, one)} · ${one.size} B`);
  const more = versions.length > MAX_LISTED ? [words.more(versions.length - MAX_LISTED)] : [];
  const heading = words.heading(escapeMarkdown(clip(versions[0]?.name ?? given, 200)));
  return {
    text: [heading, rows.join('\n'), ...more, words.howToRestore(mark)].join('\n\n'),
    buttons: versions
      .slice(0, MAX_BUTTONS)
      .map((one, index) => ({ label: words.restore(index + 1), action: action('restore-file', client, tokenOf(one)) })),
  };
}

function restore(asker: ModelCaller, version: Version | undefined, by: Sender): string {
  const { client, scope } = asker;
  const words = messagesOf(client);
  const at = version && homeOf(asker, version);
  if (!version || !at) return words.gone;
  if (isTooLargeToKeep(fs.statSync(at.real, { throwIfNoEntry: false })?.size ?? 0))
    return words.tooLarge(MAX_VERSION_MB);
  // No approval is needed, because the file returns to the audience that it came from.
  saveFile({ client, scope, approved: true }, at, fs.readFileSync(version.real));
  client.commit(() => addAudit(client, { action: 'file.restored', actor: by.id, subject: tokenOf(version) }));
  return words.restored(escapeMarkdown(clip(version.name, 200)), timeOf(client, version));
}

const unquoted = (text: string): string => text.trim().replace(/^[`"“](.+)[`"”]$/s, '$1');

export async function runFiles(context: CommandContext): Promise<Reply> {
  const { client, event, scope } = context;
  const mark = commandPrefix(client, event.place.channel);
  const [verb, rest] = firstWord(event.args);
  if (!audiencesOf(context).length) return messagesOf(client).ownOnly;
  if (!verb) return overview(context, mark);
  if (verb !== 'share' && verb !== 'restore') return listVersions(context, unquoted(event.args), mark);
  if (!rest) return usageOf(context.command, mark, client.settings.language, verb);
  if (verb === 'share') {
    const origin = { ...scope, channel: event.place.channel, thread: event.place.thread ?? null };
    const request = { origin, from: unquoted(rest), requester: event.sender.id };
    return atPath(request.from, context, () => void offerToShare(client, request));
  }
  // A trailing number is the version number, unless it is part of the file's name.
  const [, name = rest, number = '1'] = (!hasVersions(context, unquoted(rest)) && /^(.*\S)\s+(\d+)$/s.exec(rest)) || [];
  const versions = await versionsAt(context, unquoted(name));
  return restore(context, versions[Number(number) - 1], event.sender);
}

const hasVersions = (asker: ModelCaller, given: string) =>
  attempt(() => versionsOf(asker.client, locate(given, asker)).length > 0);

/** The presser can restore only the versions that they could list in their own DM. The reply is private. */
export async function pressRestore({ client, by, subject }: ClientPress, role: Role): Promise<Reply> {
  const asker = { client, role, scope: { audience: `private:${by.id}`, clientFacing: role === 'guest' } } as const;
  const version = (await allVersions(asker)).find((one) => tokenOf(one) === subject);
  return restore(asker, version, by);
}
