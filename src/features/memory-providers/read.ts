import { type Audience, type Scope, visibleAudiences } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import { providerMessages } from '../../core/messages/providers.ts';
import { MINUTE, SECOND } from '../../core/util/clock.ts';
import type { Log } from '../../core/util/log.ts';
import { redact } from '../../core/util/secrets.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { withTimeout } from '../../core/util/timeout.ts';
import { type Connect, explainError, nameOf, type RawHit } from './provider.ts';
import { type Space, serves, spacesInUse } from './spaces.ts';

declare module '../../core/feature.ts' {
  interface Feature {
    /** Reaches a client's external memory provider, over connections that last as long as the bot. */
    connectMemory?: Connect;
  }
}

const WAIT_SECONDS = 1;
const HITS = 5;
const QUERY_CHARS = 1000;
const HIT_CHARS = 500;

/** Starts each line that a model is given, so that /forget finds it in a transcript however it is worded. */
export const PROVIDER_MARK = '⟦provider⟧';

export interface ProviderHit {
  text: string;
  space: string;
  audience: Audience;
  source?: string;
}

export interface ProviderAnswer {
  name: string;
  hits: ProviderHit[];
  /** At least one space could not be searched. */
  failed: boolean;
}

interface Reader {
  client: Client;
  log: Log;
}

export const NO_ANSWER: ProviderAnswer = { name: '', hits: [], failed: false };

const failedAt = new WeakMap<Client, number>();

const hitsIn = ({ name, audience }: Space, found: RawHit[]): ProviderHit[] =>
  found
    .filter(({ space, text }) => space === name && typeof text === 'string' && text.trim())
    .map(({ text, source }) => ({
      text: oneLine(redact(clip(text, 10 * HIT_CHARS))),
      space: name,
      audience,
      source: typeof source === 'string' && /^\d{1,15}-\d{1,15}$/.test(source) ? source : undefined,
    }));

/** Drops the hits of spaces that an erasure has retired since the search. */
export function withoutRetired(client: Client, answer: ProviderAnswer): ProviderAnswer {
  const live = spacesInUse(client).map(({ name }) => name);
  return { ...answer, hits: answer.hits.filter(({ space }) => live.includes(space)) };
}

/** Returns the hits that arrive before the deadline, and never throws. */
export async function askProvider(
  { client, log }: Reader,
  scope: Scope,
  query: string,
  { audiences = visibleAudiences(scope), limit = HITS }: { audiences?: Audience[]; limit?: number } = {},
): Promise<ProviderAnswer> {
  const settings = client.settings.memory_provider;
  const connectMemory = client.features.all.find((feature) => feature.connectMemory)?.connectMemory;
  if (!settings || !connectMemory || !query.trim() || !serves(settings, scope.audience)) return NO_ANSWER;
  const spaces = spacesInUse(client).filter(({ audience, sentRow }) => sentRow > 0 && audiences.includes(audience));
  const wait = (settings.wait_seconds ?? WAIT_SECONDS) * SECOND;
  const asked = clip(redact(query), QUERY_CHARS);
  let failed = false;
  const found = await Promise.all(
    spaces.map((space) =>
      withTimeout(client.clock, wait, async (signal) => {
        const provider = await connectMemory(client, settings, signal);
        return hitsIn(space, await provider.search(space.name, asked, limit));
      }).catch((error: unknown) => {
        failed = true;
        failedAt.set(client, client.clock.now());
        log.warn(
          { client: client.id, why: explainError(error, providerMessages.en) },
          'a memory provider was not read',
        );
        return [];
      }),
    ),
  );
  const ranked = found
    .flatMap((hits) => hits.map((hit, rank) => ({ hit, rank })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ hit }) => hit);
  const hits = [...new Map(ranked.map((hit) => [`${hit.audience} ${hit.text}`, hit])).values()].slice(0, limit);
  return withoutRetired(client, { name: nameOf(settings), hits, failed });
}

/** For a new conversation. Skips a provider that failed in the last minute. */
export function askProviderAtStart(reader: Reader, scope: Scope, text: string): Promise<ProviderAnswer> {
  const { client } = reader;
  const failedRecently = client.clock.now() - (failedAt.get(client) ?? Number.NEGATIVE_INFINITY) < MINUTE;
  const off = failedRecently || client.settings.memory_provider?.at_start === false;
  return askProvider(reader, scope, off ? '' : text, { limit: 3 });
}

/** Drops the hits that are exact copies of `known`. */
export const withoutKnown = (answer: ProviderAnswer, known: { text: string }[]): ProviderAnswer => ({
  ...answer,
  hits: answer.hits.filter(({ text }) => !known.some((had) => text.endsWith(`: ${oneLine(had.text)}`))),
});

/** The hits as a model reads them. They are outside text. */
export const describeAnswer = ({ name, hits }: ProviderAnswer): string[] =>
  hits.map(({ text }) => `${PROVIDER_MARK} ${name} recalls: ${clip(text, HIT_CHARS)}`);
