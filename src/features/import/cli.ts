import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Audience, privateOwner } from '../../core/chat/audience.ts';
import { WrongSource } from '../../core/chat/chat-export.ts';
import { platformsOf } from '../../core/chat/platforms.ts';
import { type Invocation, print, printNotice } from '../../core/cli/command.ts';
import { findClient, requireValidSettings } from '../../core/cli/settings.ts';
import { prepareHome } from '../../core/clients/home.ts';
import { roleIn } from '../../core/clients/roles.ts';
import { toAddress } from '../../core/config/addresses.ts';
import { SECOND, systemClock } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { TERMINAL } from '../../core/util/ids.ts';
import { redact } from '../../core/util/secrets.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { isCalled, isChannelName } from './audiences.ts';
import { feed, type Report } from './feed.ts';
import { type SourceKind, sourceKinds } from './kinds.ts';
import { importMessages } from './messages.ts';
import { importBatchRequest, indexRequest } from './requests.ts';

type Messages = (typeof importMessages)['en'];

const PROGRESS_MS = 5 * SECOND;
const STOCK_SHOWN = 5;

function sourceOf(kind: SourceKind, { operands: [, typed], home }: Invocation, messages: Messages): string {
  const written = typed ?? kind.usualPath;
  if (!written) throw new UserError(messages.needsSource(kind.expected));
  const source = path.resolve(written.replace(/^~(?=\/|$)/, homedir()));
  if (!fs.existsSync(source)) throw new UserError(messages.noSuchFile(source));
  if (fs.existsSync(home) && fs.realpathSync(source) === fs.realpathSync(home))
    throw new UserError(messages.isHome(source));
  return source;
}

function describe({ counts, left }: Report, messages: Messages): string[] {
  const whereOf = (where: string) => {
    const person = privateOwner(where as Audience);
    return person ? messages.private(person) : where === 'team' || where === 'shared' ? messages[where] : where;
  };
  const lines = Object.entries(messages.kinds).flatMap(([kind, name]) =>
    counts
      .filter((one) => one.kind === kind)
      .map((one) => messages.count(name, whereOf(one.where), one.added, one.known)),
  );
  if (lines.length === 0) lines.push(messages.nothing);
  if (left.length > 0) lines.push('', messages.leftOut);
  for (const [why, reason] of Object.entries(messages.why)) {
    const all = left.filter((one) => one.why === why);
    const shown = why === 'stock' ? all.slice(0, STOCK_SHOWN) : all;
    if (all.length > 0) lines.push(`  ${reason}`);
    for (const { what, detail, times } of shown) {
      const more = detail && detail !== what ? `: ${clip(redact(detail), 200)}` : '';
      lines.push(`    ${oneLine(redact(what) + more)}${times > 1 ? ` (${times})` : ''}`);
    }
    if (shown.length < all.length) lines.push(`    ${messages.more(all.length - shown.length)}`);
  }
  return lines;
}

export async function run(invocation: Invocation): Promise<number> {
  const { home, messages: cli, flags, operands, language } = invocation;
  const messages = importMessages[language];
  const platforms = platformsOf(invocation);
  const kinds = sourceKinds(platforms, language);
  const kind = kinds.find(({ name }) => name === operands[0]?.toLowerCase());
  const names = kinds.map(({ name }) => name);
  if (!kind) throw new UserError(cli.notOneOf('KIND', operands[0] ?? '', names));
  if (flags.agent && kind.name !== 'openclaw') throw new UserError(messages.onlyOpenClaw);
  const source = sourceOf(kind, invocation, messages);
  prepareHome(home);
  // With a broken settings file, another client's channel could look unassigned.
  const all = requireValidSettings(invocation);
  const client = findClient(all, flags.client ?? '', cli);
  const settings = all.clients.get(client);
  if (!settings) throw new UserError(cli.unknownClient(client, [...all.clients.keys()]));
  const { operators } = all.install;
  const owner = flags.owner ? toAddress(flags.owner, platforms) : (operators.length === 1 && operators[0]) || TERMINAL;
  if ((roleIn({ settings, operators }, owner) ?? 'guest') === 'guest') throw new UserError(messages.notOfTeam(owner));
  const channels = (flags.channels?.split(/[,，]/) ?? []).map((name) => name.trim()).filter(Boolean);
  const choices = { client, source: kind.name, dryRun: 'dry-run' in flags, owner, channels };
  const stream = (await kind.load())({ path: source, client: settings, agent: flags.agent, platforms });
  // Exit handlers remove the temporary copies of databases, and a signal alone would skip them.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

  return invocation.withOwner(async (call) => {
    let unmatched = channels.filter(isChannelName);
    let [read, toldAt] = [0, systemClock.now()];
    const report = await feed(stream, async (items) => {
      // Yields, so that a signal can be handled.
      await setImmediate();
      unmatched = unmatched.filter((typed) => !items.some((one) => 'room' in one && isCalled(one.room, typed)));
      read += items.length;
      if (systemClock.now() - toldAt >= PROGRESS_MS) {
        toldAt = systemClock.now();
        printNotice(messages.importProgress(read));
      }
      return call(importBatchRequest, { ...choices, items });
    }).catch((error) => {
      if (!(error instanceof WrongSource)) throw error;
      throw new UserError(
        error.message
          ? messages.unknownAgent(flags.agent ?? '', error.message)
          : messages.wrongSource(source, kind.expected),
      );
    });
    if (report.counts.length > 0 || choices.dryRun) print(messages.heading(client, choices.dryRun));
    print(describe(report, messages).join('\n'));
    for (const typed of unmatched) printNotice(messages.unmatched(typed));
    if (!choices.dryRun) {
      const added = new Set<string>(report.counts.filter(({ added }) => added > 0).map(({ kind }) => kind));
      for (const [kind, next] of Object.entries(messages.next)) if (added.has(kind)) printNotice(next(client));
      if (report.counts.some(({ kind }) => kind === 'message')) {
        printNotice(messages.indexing);
        await call(indexRequest, { client });
      }
    }
    const damaged = report.left.some(({ why }) => why === 'unreadable' || why === 'busy');
    return damaged || report.counts.length === 0 ? 1 : 0;
  });
}
