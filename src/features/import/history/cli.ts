import fs from 'node:fs';
import { type Invocation, print, printNotice } from '../../../core/cli/command.ts';
import { findClient, requireValidSettings } from '../../../core/cli/settings.ts';
import { prepareHome } from '../../../core/clients/home.ts';
import { createSchema } from '../../../core/config/schema.ts';
import { SECOND, systemClock } from '../../../core/util/clock.ts';
import { UserError } from '../../../core/util/errors.ts';
import { isMissing } from '../../../core/util/files.ts';
import { importMessages } from '../messages.ts';
import { importHistoryRequest, indexRequest } from '../requests.ts';
import { readMessages } from './read-file.ts';
import { BATCH, IMPORT_AUDIENCES, type ImportCounts, type ImportedMessage } from './store.ts';
import { DATE_ORDERS } from './time.ts';

// `steward history import`.

const PROGRESS_MS = 5 * SECOND;

function choice<Known extends string>({ flags, messages }: Invocation, flag: string, known: readonly Known[]) {
  const typed = flags[flag];
  const chosen = known.find((one) => one === typed?.toLowerCase());
  if (typed !== undefined && !chosen) throw new UserError(messages.notOneOf(`--${flag}`, typed, known));
  return chosen;
}

/** Validates with the settings schema, which refuses an abbreviation such as CST. */
function zoneOf(typed: string, { messages }: Invocation): string {
  const schema = createSchema(undefined, []);
  const parsed = schema.parseInstall('steward.yaml', JSON.stringify({ timezone: typed }));
  if (parsed.problems.length > 0) throw new UserError(messages.badZone(typed));
  return schema.installSettings(parsed).timezone;
}

function open({ operands: [file = ''], language }: Invocation): AsyncIterable<Buffer> {
  const messages = importMessages[language];
  if (file === '-') return process.stdin;
  try {
    if (fs.statSync(file).isDirectory()) throw new UserError(messages.notAFile(file));
    return fs.createReadStream(file, { fd: fs.openSync(file, 'r') });
  } catch (error) {
    throw isMissing(error) ? new UserError(messages.noSuchFile(file)) : error;
  }
}

export async function run(invocation: Invocation): Promise<number> {
  const { home, messages: cli, flags } = invocation;
  const messages = importMessages[invocation.language];
  const audience = choice(invocation, 'audience', IMPORT_AUDIENCES) ?? 'team';
  const dateOrder = choice(invocation, 'date-order', DATE_ORDERS);
  const input = open(invocation);
  prepareHome(home);
  // With a broken settings file the client's zone may be wrong, and so would every imported time.
  const settings = requireValidSettings(invocation);
  const client = findClient(settings, flags.client ?? '', cli);
  const timezone = flags.timezone
    ? zoneOf(flags.timezone, invocation)
    : (settings.clients.get(client) ?? settings.install).timezone;

  return invocation.withOwner(async (call) => {
    const total: ImportCounts = { added: 0, known: 0, reusedIds: 0, otherAudience: 0 };
    const batch: ImportedMessage[] = [];
    let [characters, skipped, toldAt] = [0, 0, systemClock.now()];
    const save = async () => {
      const counts = await call(importHistoryRequest, { client, audience, messages: batch.splice(0) });
      for (const name of Object.keys(total) as (keyof ImportCounts)[]) total[name] += counts[name];
      characters = 0;
      if (systemClock.now() - toldAt < PROGRESS_MS) return;
      toldAt = systemClock.now();
      printNotice(messages.importProgress(total.added + total.known));
    };
    for await (const read of readMessages(input, { timezone, dateOrder })) {
      if ('fault' in read) {
        skipped++;
        printNotice(messages.skippedLine(read.line, messages.importFaults[read.fault](read.detail)));
        continue;
      }
      characters += read.text.length;
      if (batch.push(read) >= BATCH.messages || characters >= BATCH.characters) await save();
    }
    if (batch.length > 0) await save();

    if (total.reusedIds > 0) printNotice(messages.reusedIds(total.reusedIds));
    if (total.otherAudience > 0) printNotice(messages.otherAudience(total.otherAudience, audience));
    print(messages.imported(total.added, total.known, skipped));
    if (total.added + total.known === 0) throw new UserError(messages.nothingImported);
    printNotice(messages.indexing);
    await call(indexRequest, { client });
    return 0;
  });
}
