import path from 'node:path';
import { type Audience, privateFolder, type Scope, visibleAudiences } from '../base/audience.ts';
import { localDate } from '../base/clock.ts';
import { redact } from '../base/secrets.ts';
import { oneLine, withoutComments } from '../base/text.ts';
import type { Client } from '../clients/client.ts';
import { readText, writeAtomically } from '../store/files.ts';

const fileOf = (client: Client, audience: Audience): string =>
  path.join(client.folder, 'memory', audience === 'shared' ? 'shared' : (privateFolder(audience) ?? ''), 'MEMORY.md');

const linesOf = (text: string): string[] => withoutComments(text).split('\n').map(oneLine).filter(Boolean);

/** The lines of every MEMORY.md that this scope may read. */
export const snapshotLines = (client: Client, scope: Scope): string[] =>
  visibleAudiences(scope).flatMap((audience) => linesOf(readText(fileOf(client, audience)) ?? ''));

export function remember(
  client: Client,
  audience: Audience,
  text: string,
  source: string,
): 'saved' | 'known' | 'secret' {
  if (redact(text) !== text) return 'secret';
  const file = fileOf(client, audience);
  const before = readText(file) ?? '';
  const line = `- ${oneLine(text).replaceAll('<!--', '<! --')}`;
  if (linesOf(before).includes(line)) return 'known';
  const date = localDate(client.clock.now(), client.settings.timezone);
  writeAtomically(file, `${before.replace(/[^\n]$/, '$&\n')}${line} <!-- ${date} ${source} -->\n`);
  return 'saved';
}
