// `!skills hub`, `install` and `update`. Whatever they fetch goes to staging for review.

import fs from 'node:fs';
import type { Library } from '../../../core/clients/client.ts';
import { isOperator } from '../../../core/clients/roles.ts';
import { searchCatalog } from '../../../core/search/catalog/search.ts';
import { messageOf, UserError } from '../../../core/util/errors.ts';
import { shortId } from '../../../core/util/ids.ts';
import { clip, escapeInvisible, escapeMarkdown } from '../../../core/util/text.ts';
import { hashOf } from '../bundle.ts';
import { hubMessages } from '../hub/messages.ts';
import { type FetchedSkill, type FetchedSource, type Offer, offerNamed, withFetchedSource } from '../hub/offers.ts';
import { checkFetchedSkill, type Origin, originOf } from '../hub/receive.ts';
import { labelOf, localPath, looksLikeSource, parseSource, withoutCredentials } from '../hub/source.ts';
import { allRecords, recordOf } from '../ledger.ts';
import { candidatesIn, stage } from '../staging.ts';
import { showCandidate } from './candidates.ts';
import {
  bullets,
  paragraphs,
  requireWritable,
  type SkillsContext,
  type Subcommand,
  visibleCandidates,
} from './context.ts';

const FOUND = 10;
const MAX_LISTED = 60;
// Phones turn two hyphens into a dash.
const OWN_FLAG = /(?:^|\s)(?:--|—|–)own(?=\s|$)/;

const settingsOf = ({ libraries, client }: SkillsContext) => (libraries[0] ?? client).settings;
const messagesOf = (context: SkillsContext) => hubMessages[settingsOf(context).language];
const byOperator = ({ client, by }: SkillsContext) => isOperator(client, by.id);
const shown = (written: string) => escapeMarkdown(escapeInvisible(withoutCredentials(written)));

/** Opens a source for `use`. Any failure becomes a `UserError` that names the source. */
async function readSource<T>(
  context: SkillsContext,
  written: string,
  base: string,
  use: (fetched: FetchedSource) => T | Promise<T>,
): Promise<T> {
  const messages = messagesOf(context);
  try {
    return await withFetchedSource(parseSource(written, base, messages), messages, use);
  } catch (error) {
    const why = error instanceof UserError ? error.message : messages.failed(withoutCredentials(messageOf(error)));
    throw new UserError(`${shown(written)}: ${why}`);
  }
}

function listOffers(context: SkillsContext, offers: (Offer & { from?: string })[]): string {
  const listed = context.places.length ? offers.slice(0, MAX_LISTED) : offers;
  const lines = listed.map(
    ({ name, description, problem, from }) =>
      `**${escapeMarkdown(name)}**${from ? ` (${shown(from)})` : ''}: ${problem ?? escapeMarkdown(escapeInvisible(clip(description, 140)))}`,
  );
  const more = offers.length - listed.length;
  return paragraphs([bullets(lines), more > 0 && messagesOf(context).andMore(more)]);
}

export const hub: Subcommand = async (context, query) => {
  const messages = messagesOf(context);
  const { sources } = settingsOf(context).skills;
  if (sources.length === 0) return messages.noSources;
  const answers = await Promise.allSettled(
    sources.map((from) =>
      readSource(context, from, context.client.home, ({ offers }) => offers.map((one) => ({ ...one, from }))),
    ),
  );
  const failures = answers.flatMap((answer) => (answer.status === 'rejected' ? [messageOf(answer.reason)] : []));
  const offers = answers
    .flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []))
    .filter((one, at, all) => all.findIndex(({ name, from }) => name === one.name && from === one.from) === at);
  const found = query
    ? await searchCatalog(offers, query, { embedder: context.search.embedder, limit: FOUND })
    : offers;
  const failed = failures.length > 0 && `${messages.sourcesFailed}\n${bullets(failures)}`;
  if (failed && failures.length === sources.length) throw new UserError(failed);
  if (found.length === 0) return paragraphs([messages.nothingFound, failed]);
  return paragraphs([listOffers(context, found), messages.howToInstall, failed]);
};

async function stageFetched(context: SkillsContext, library: Library, fetched: FetchedSkill, trigger: string) {
  const messages = messagesOf(context);
  const { name, bundle } = fetched;
  const [hash, live] = [hashOf(bundle), recordOf(library, name)?.hash ?? null];
  if (hash === live) return messages.upToDate(name);
  const waiting = visibleCandidates(context, library).find(
    (one) => one.name === name && one.hash === hash && one.base === live,
  );
  if (waiting) return messages.waiting(name, shortId(waiting));
  const checks = await checkFetchedSkill(context, library, fetched);
  const staged = { ...fetched, author: 'hub', trigger, checks, client: context.client.id, by: context.by.id } as const;
  const candidate = stage(library, staged, context.places);
  const reply = messages.staged(name, shortId(candidate));
  return context.places.length ? reply : paragraphs([showCandidate(context, { library, candidate }), reply]);
}

function destination(context: SkillsContext, own: boolean): Library {
  // The CLI has a client's library only if it named the client.
  const forClient = own || !byOperator(context) || context.places.length === 0;
  const library = context.libraries.find(({ parent }) => Boolean(parent) === forClient);
  if (own && !library) throw new UserError(messagesOf(context).whichClient);
  const chosen = library ?? context.client.library.parent;
  requireWritable(context, chosen);
  return chosen;
}

/** A path with spaces needs no quotes, since the CLI's shell has taken them off. */
function sourceAndName(args: string, base: string): [source: string, name?: string] {
  const quoted = /^["'“`](.+?)["'”`](?:\s+(.+))?$/s.exec(args);
  if (quoted) return [quoted[1] ?? '', quoted[2]];
  const [, source, name] = /^(.*\S)\s+(\S+)$/s.exec(args) ?? [];
  const exists = [args, args.replace(/#\S*$/, '')].some((one) => fs.existsSync(localPath(one, base)));
  return source && !exists ? [source, name] : [args];
}

/** Uses the first source that has the skill. Earlier ones that failed are reported, as they may have it too. */
async function fromSources(context: SkillsContext, name: string) {
  const failures: string[] = [];
  for (const written of settingsOf(context).skills.sources) {
    let offer: Offer | undefined;
    try {
      const fetched = await readSource(context, written, context.client.home, ({ offers, take }) => {
        offer = offerNamed(offers, name);
        return offer && take(offer);
      });
      if (fetched) return { fetched, failures };
    } catch (error) {
      if (offer) throw error;
      failures.push(messageOf(error));
    }
  }
  return { failures };
}

export const install: Subcommand = async (context, args) => {
  const messages = messagesOf(context);
  const library = destination(context, OWN_FLAG.test(args));
  const [rest, base] = [args.replace(OWN_FLAG, '').trim(), context.cwd ?? context.client.home];
  if (!rest) throw new UserError(messages.usage);
  if (!looksLikeSource(rest) && !/\s/.test(rest)) {
    const { fetched, failures } = await fromSources(context, rest);
    const failed = failures.length > 0 && `${messages.sourcesFailed}\n${bullets(failures)}`;
    if (fetched) return paragraphs([await stageFetched(context, library, fetched, 'hub install'), failed]);
    const none = settingsOf(context).skills.sources.length === 0;
    if (!byOperator(context) || !fs.existsSync(localPath(rest, base)))
      throw new UserError(paragraphs([none ? messages.noSources : messages.notInSources(rest), failed]));
  }
  if (!byOperator(context)) throw new UserError(messages.operatorsName);
  const [written, name] = sourceAndName(rest, base);
  const found = await readSource<FetchedSkill | string>(context, written, base, ({ offers, take }) => {
    const offer = name ? offerNamed(offers, name) : offers.length === 1 ? offers[0] : undefined;
    if (offer) return take(offer);
    const listed = listOffers(context, offers);
    if (name) throw new UserError(paragraphs([messages.notHere(withoutCredentials(name)), listed]));
    return paragraphs([messages.several(offers.length), listed]);
  });
  return typeof found === 'string' ? found : stageFetched(context, library, found, 'hub install');
};

type Installed = Origin & { library: Library; name: string };

/** The configured source is used where there is one, since only it can hold a credential. */
function addressOf(context: SkillsContext, { source }: Installed): string | undefined {
  const configured = settingsOf(context).skills.sources.find((written) => {
    try {
      return labelOf(parseSource(written, context.client.home, messagesOf(context))) === labelOf(source);
    } catch {
      return false;
    }
  });
  return configured ?? (byOperator(context) ? labelOf(source) : undefined);
}

async function updateOne(context: SkillsContext, { offers, take }: FetchedSource, skill: Installed): Promise<string> {
  const messages = messagesOf(context);
  const { library, name, source, arrived } = skill;
  // An archive's top folder often carries its version, and repositories move their skills.
  const offer = offers.find(({ path }) => path === source.path) ?? offerNamed(offers, name);
  if (!offer) throw new UserError(messages.goneFromSource);
  const fetched = { ...(await take(offer)), name };
  const hash = hashOf(fetched.bundle);
  if (hash === arrived) return messages.upToDate(name);
  const rejected = candidatesIn(library, ['rejected']).some((one) => one.name === name && one.hash === hash);
  return rejected ? messages.rejectedBefore(name) : stageFetched(context, library, fetched, 'hub update');
}

function installedSkills(context: SkillsContext, args: string): Installed[] {
  const wanted = args.replace(OWN_FLAG, '').trim();
  const first = destination(context, OWN_FLAG.test(args));
  const all = (first.parent ? [first] : context.libraries).flatMap((library) =>
    allRecords(library).flatMap(({ name }) => {
      const origin = !wanted || name === wanted ? originOf(library, name) : undefined;
      return origin ? [{ ...origin, library, name }] : [];
    }),
  );
  if (!wanted || all.length) return all;
  const shared = context.client.library.parent;
  if (originOf(shared, wanted)) requireWritable(context, shared);
  throw new UserError(messagesOf(context).notFromHub(withoutCredentials(wanted)));
}

export const update: Subcommand = async (context, args) => {
  const messages = messagesOf(context);
  const skills = installedSkills(context, args).map((skill) => ({ ...skill, address: addressOf(context, skill) }));
  const results: string[] = [];
  const failures: string[] = [];
  const fail = (failed: Installed[], error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    failures.push(messages.notUpdated(failed.map(({ name }) => name).join(', '), error.message));
  };
  for (const address of new Set(skills.map((skill) => skill.address))) {
    const group = skills.filter((skill) => skill.address === address);
    try {
      if (!address) throw new UserError(messages.notConfigured);
      await readSource(context, address, context.client.home, async (fetched) => {
        for (const skill of group) {
          await updateOne(context, fetched, skill).then(
            (result) => results.push(result),
            (error) => fail([skill], error),
          );
        }
      });
    } catch (error) {
      fail(group, error);
    }
  }
  const report = paragraphs([...results, ...failures]) || messages.nothingInstalled;
  // Throwing gives the CLI a non-zero exit status.
  if (failures.length) throw new UserError(report);
  return report;
};
