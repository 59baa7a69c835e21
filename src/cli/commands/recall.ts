import { localTime } from '../../base/clock.ts';
import { UserError } from '../../base/errors.ts';
import { clip, oneLine } from '../../base/text.ts';
import { readEnvironment } from '../../clients/environment.ts';
import { prepareHome } from '../../clients/home.ts';
import { type Invocation, print, tell } from '../command.ts';
import { inputLines } from '../input.ts';
import { withOwner } from '../owner.ts';
import { type Hit, MOST_HITS } from '../requests.ts';
import { findClient, inspectSettings } from '../settings.ts';

const LONGEST_SHOWN = 500;

function limitOf({ flags: { limit = '10' }, say }: Invocation): number {
  if (/^\d+$/.test(limit) && Number(limit) >= 1 && Number(limit) <= MOST_HITS) return Number(limit);
  throw new UserError(say.badLimit(limit, MOST_HITS));
}

/** Escapes the control characters that JSON allows and `print` would remove. */
const asJson = (hits: Hit[]): string =>
  JSON.stringify(hits).replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

function asLine({ id, at, speaker, text, thread, channel, link }: Hit, timezone: string): string {
  const place = [channel, thread, `#${id}`, link].filter(Boolean).join(' ');
  return oneLine(`${localTime(Date.parse(at), timezone)} ${speaker}: ${clip(text, LONGEST_SHOWN)} (${place})`);
}

export async function run(invocation: Invocation): Promise<undefined> {
  const { home, say, flags, operands } = invocation;
  const limit = limitOf(invocation);
  prepareHome(home);
  const { settings } = inspectSettings(home);
  const client = findClient(settings, flags.client ?? '', say);
  const timezone = settings.clients.get(client)?.timezone ?? 'UTC';
  if (operands.length === 0 && process.stdin.isTTY) tell(say.typeQueries);

  await withOwner(home, readEnvironment(home, process.env), async (call) => {
    for await (const query of operands.length > 0 ? [operands.join(' ')] : inputLines(process.stdin)) {
      const hits = query.trim() ? await call('recall', { client, query, limit }) : [];
      if ('json' in flags) print(asJson(hits));
      else if (hits.length === 0) tell(say.nothingFound(oneLine(query)));
      else print(hits.map((hit) => asLine(hit, timezone)).join('\n') + (operands.length > 0 ? '' : '\n'));
    }
  });
}
