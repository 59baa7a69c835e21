// Skills from elsewhere: search, install and update. Whatever they fetch lands in staging.

import fs from 'node:fs';
import type { Library } from '../../../core/clients/client.ts';
import { isOperator } from '../../../core/clients/roles.ts';
import { searchCatalog } from '../../../core/search/catalog/search.ts';
import { messageOf, UserError } from '../../../core/util/errors.ts';
import { shortId } from '../../../core/util/ids.ts';
import { clip, escapeMarkdown, visible } from '../../../core/util/text.ts';
import { hashOf } from '../bundle.ts';
import { hubMessages } from '../hub/messages.ts';
import { type Arrival, type Offer, offerNamed, type Shelf, withShelf } from '../hub/offers.ts';
import { checkArrival, type Origin, originOf } from '../hub/receive.ts';
import { labelOf, localPath, looksLikeSource, parseSource, withoutCredentials } from '../hub/source.ts';
import { allRecords, recordOf } from '../ledger.ts';
import { candidatesIn, stage } from '../staging.ts';
import { present } from './candidates.ts';
import { bullets, paragraphs, requireSay, type SkillsContext, type Subcommand, visibleCandidates } from './context.ts';

const FOUND = 10;
const MAX_LISTED = 60;
// Phones turn two hyphens into a dash.
const OWN_FLAG = /(?:^|\s)(?:--|—|–)own(?=\s|$)/;

const settingsOf = ({ libraries, client }: SkillsContext) => (libraries[0] ?? client).settings;
const messagesOf = (context: SkillsContext) => hubMessages[settingsOf(context).language];
const byOperator = ({ client, by }: SkillsContext) => isOperator(client, by.id);
const shown = (written: string) => escapeMarkdown(visible(withoutCredentials(written)));

/** Any failure comes back as a `UserError` that names the source. */
async function visit<T>(
  context: SkillsContext,
  written: string,
  base: string,
  use: (shelf: Shelf) => T | Promise<T>,
): Promise<T> {
  const words = messagesOf(context);
  try {
    return await withShelf(parseSource(written, base, words), words, use);
  } catch (error) {
    const why = error instanceof UserError ? error.message : words.failed(withoutCredentials(messageOf(error)));
    throw new UserError(`${shown(written)}: ${why}`);
  }
}

function listOffers(context: SkillsContext, offers: (Offer & { from?: string })[]): string {
  const listed = context.places.length ? offers.slice(0, MAX_LISTED) : offers;
  const lines = listed.map(
    ({ name, description, problem, from }) =>
      `**${escapeMarkdown(name)}**${from ? ` (${shown(from)})` : ''}: ${problem ?? escapeMarkdown(visible(clip(description, 140)))}`,
  );
  const more = offers.length - listed.length;
  return paragraphs([bullets(lines), more > 0 && messagesOf(context).andMore(more)]);
}

export const hub: Subcommand = async (context, query) => {
  const words = messagesOf(context);
  const { sources } = settingsOf(context).skills;
  if (sources.length === 0) return words.noSources;
  const answers = await Promise.allSettled(
    sources.map((from) =>
      visit(context, from, context.client.home, ({ offers }) => offers.map((one) => ({ ...one, from }))),
    ),
  );
  const failures = answers.flatMap((answer) => (answer.status === 'rejected' ? [messageOf(answer.reason)] : []));
  const offers = answers
    .flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []))
    .filter((one, at, all) => all.findIndex(({ name, from }) => name === one.name && from === one.from) === at);
  const found = query
    ? await searchCatalog(offers, query, { embedder: context.search.embedder, limit: FOUND })
    : offers;
  const failed = failures.length > 0 && `${words.sourcesFailed}\n${bullets(failures)}`;
  if (failed && failures.length === sources.length) throw new UserError(failed);
  return paragraphs([listOffers(context, found) || words.nothingFound, found.length > 0 && words.howToInstall, failed]);
};

async function receive(context: SkillsContext, library: Library, arrival: Arrival, trigger: string): Promise<string> {
  const words = messagesOf(context);
  const { name, bundle } = arrival;
  const [hash, live] = [hashOf(bundle), recordOf(library, name)?.hash ?? null];
  if (hash === live) return words.upToDate(name);
  const waiting = visibleCandidates(context, library).find(
    (one) => one.name === name && one.hash === hash && one.base === live,
  );
  if (waiting) return words.waiting(name, shortId(waiting));
  const checks = await checkArrival(context, library, arrival);
  const staged = { ...arrival, author: 'hub', trigger, checks, client: context.client.id, by: context.by.id } as const;
  const candidate = stage(library, staged, context.places);
  const said = words.staged(name, shortId(candidate));
  return context.places.length ? said : paragraphs([present(context, { library, candidate }), said]);
}

function destination(context: SkillsContext, own: boolean): Library {
  // The CLI has a client's library only if it named the client.
  const forClient = own || !byOperator(context) || context.places.length === 0;
  const library = context.libraries.find(({ parent }) => Boolean(parent) === forClient);
  if (own && !library) throw new UserError(messagesOf(context).whichClient);
  const chosen = library ?? context.client.library.parent;
  requireSay(context, chosen);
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

/** The first source that has it. If one before it fails, nobody knows that this is the one meant, so that is said. */
async function fromSources(context: SkillsContext, name: string): Promise<{ arrival?: Arrival; failures: string[] }> {
  const failures: string[] = [];
  for (const written of settingsOf(context).skills.sources) {
    let offer: Offer | undefined;
    try {
      const arrival = await visit(context, written, context.client.home, ({ offers, take }) => {
        offer = offerNamed(offers, name);
        return offer && take(offer);
      });
      if (arrival) return { arrival, failures };
    } catch (error) {
      if (offer) throw error;
      failures.push(messageOf(error));
    }
  }
  return { failures };
}

export const install: Subcommand = async (context, args) => {
  const words = messagesOf(context);
  const library = destination(context, OWN_FLAG.test(args));
  const [rest, base] = [args.replace(OWN_FLAG, '').trim(), context.cwd ?? context.client.home];
  if (!rest) throw new UserError(words.usage);
  if (!looksLikeSource(rest) && !/\s/.test(rest)) {
    const { arrival, failures } = await fromSources(context, rest);
    const failed = failures.length > 0 && `${words.sourcesFailed}\n${bullets(failures)}`;
    if (arrival) return paragraphs([await receive(context, library, arrival, 'hub install'), failed]);
    const none = settingsOf(context).skills.sources.length === 0;
    if (!byOperator(context) || !fs.existsSync(localPath(rest, base)))
      throw new UserError(paragraphs([none ? words.noSources : words.notInSources(rest), failed]));
  }
  if (!byOperator(context)) throw new UserError(words.operatorsName);
  const [written, name] = sourceAndName(rest, base);
  const found = await visit<Arrival | string>(context, written, base, ({ offers, take }) => {
    const offer = name ? offerNamed(offers, name) : offers.length === 1 ? offers[0] : undefined;
    if (offer) return take(offer);
    if (name) throw new UserError(paragraphs([words.notHere(withoutCredentials(name)), listOffers(context, offers)]));
    return paragraphs([words.several(offers.length), listOffers(context, offers)]);
  });
  return typeof found === 'string' ? found : receive(context, library, found, 'hub install');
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

async function updateOne(context: SkillsContext, { offers, take }: Shelf, skill: Installed): Promise<string> {
  const words = messagesOf(context);
  const { library, name, source, arrived } = skill;
  // An archive's top folder often carries its version, and repositories move their skills.
  const offer = offers.find(({ path }) => path === source.path) ?? offerNamed(offers, name);
  if (!offer) throw new UserError(words.goneFromSource);
  const arrival = { ...(await take(offer)), name };
  const hash = hashOf(arrival.bundle);
  if (hash === arrived) return words.upToDate(name);
  const rejected = candidatesIn(library, ['rejected']).some((one) => one.name === name && one.hash === hash);
  return rejected ? words.rejectedBefore(name) : receive(context, library, arrival, 'hub update');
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
  if (originOf(shared, wanted)) requireSay(context, shared);
  throw new UserError(messagesOf(context).notFromHub(withoutCredentials(wanted)));
}

export const update: Subcommand = async (context, args) => {
  const words = messagesOf(context);
  const skills = installedSkills(context, args).map((skill) => ({ ...skill, address: addressOf(context, skill) }));
  const results: string[] = [];
  const failures: string[] = [];
  const fail = (failed: Installed[], error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    failures.push(words.notUpdated(failed.map(({ name }) => name).join(', '), error.message));
  };
  for (const address of new Set(skills.map((skill) => skill.address))) {
    const group = skills.filter((skill) => skill.address === address);
    try {
      if (!address) throw new UserError(words.notConfigured);
      await visit(context, address, context.client.home, async (shelf) => {
        for (const skill of group) {
          await updateOne(context, shelf, skill).then(
            (result) => results.push(result),
            (error) => fail([skill], error),
          );
        }
      });
    } catch (error) {
      fail(group, error);
    }
  }
  const report = paragraphs([...results, ...failures]) || words.nothingInstalled;
  // So that a script sees it fail.
  if (failures.length) throw new UserError(report);
  return report;
};
