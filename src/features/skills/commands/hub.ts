// Skills from elsewhere: search, install and update. Whatever they fetch lands in staging.

import fs from 'node:fs';
import type { Library } from '../../../core/clients/client.ts';
import { isOperator } from '../../../core/clients/roles.ts';
import { messageOf, UserError } from '../../../core/util/errors.ts';
import { shortId } from '../../../core/util/ids.ts';
import { clip, literal, visible } from '../../../core/util/text.ts';
import { hashOf } from '../bundle.ts';
import { hubWording } from '../hub/messages.ts';
import { type Arrival, type Offer, offerNamed, type Shelf, withShelf } from '../hub/offers.ts';
import { checkArrival, type Origin, originOf } from '../hub/receive.ts';
import { labelOf, localPath, looksLikeSource, parseSource, withoutCredentials } from '../hub/source.ts';
import { allRecords, recordOf } from '../ledger.ts';
import { searchSkills } from '../search.ts';
import { candidatesIn, stage } from '../staging.ts';
import { present } from './candidates.ts';
import { bullets, type Desk, requireSay, type Subcommand, visibleCandidates } from './context.ts';

const FOUND = 10;
const MOST_LISTED = 60;
// Phones turn two hyphens into a dash.
const OWN_FLAG = /(?:^|\s)(?:--|—|–)own(?=\s|$)/;

const settingsOf = ({ libraries, client }: Desk) => (libraries[0] ?? client).settings;
const wordsOf = (desk: Desk) => hubWording[settingsOf(desk).language];
const byOperator = ({ client, by }: Desk) => isOperator(client, by.id);
const shown = (written: string) => literal(visible(withoutCredentials(written)));
const paragraphs = (parts: (string | false | undefined)[]) => parts.filter(Boolean).join('\n\n');

/** Any failure comes back as a `UserError` that names the source. */
async function visit<T>(desk: Desk, written: string, base: string, use: (shelf: Shelf) => T | Promise<T>): Promise<T> {
  const words = wordsOf(desk);
  try {
    return await withShelf(parseSource(written, base, words), words, use);
  } catch (error) {
    const why = error instanceof UserError ? error.message : words.failed(withoutCredentials(messageOf(error)));
    throw new UserError(`${shown(written)}: ${why}`);
  }
}

function listOffers(desk: Desk, offers: (Offer & { from?: string })[]): string {
  const listed = desk.places.length ? offers.slice(0, MOST_LISTED) : offers;
  const lines = listed.map(
    ({ name, description, problem, from }) =>
      `**${literal(name)}**${from ? ` (${shown(from)})` : ''}: ${problem ?? literal(visible(clip(description, 140)))}`,
  );
  const more = offers.length - listed.length;
  return paragraphs([bullets(lines), more > 0 && wordsOf(desk).andMore(more)]);
}

export const hub: Subcommand = async (desk, query) => {
  const words = wordsOf(desk);
  const { sources } = settingsOf(desk).skills;
  if (sources.length === 0) return words.noSources;
  const answers = await Promise.allSettled(
    sources.map((from) => visit(desk, from, desk.client.home, ({ offers }) => offers.map((one) => ({ ...one, from })))),
  );
  const failures = answers.flatMap((answer) => (answer.status === 'rejected' ? [messageOf(answer.reason)] : []));
  const offers = answers
    .flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []))
    .filter((one, at, all) => all.findIndex(({ name, from }) => name === one.name && from === one.from) === at);
  const found = query ? await searchSkills(offers, query, { embedder: desk.search.embedder, limit: FOUND }) : offers;
  const failed = failures.length > 0 && `${words.sourcesFailed}\n${bullets(failures)}`;
  if (failed && failures.length === sources.length) throw new UserError(failed);
  return paragraphs([listOffers(desk, found) || words.nothingFound, found.length > 0 && words.howToInstall, failed]);
};

async function receive(desk: Desk, library: Library, arrival: Arrival, trigger: string): Promise<string> {
  const words = wordsOf(desk);
  const { name, bundle } = arrival;
  const [hash, live] = [hashOf(bundle), recordOf(library, name)?.hash ?? null];
  if (hash === live) return words.upToDate(name);
  const waiting = visibleCandidates(desk, library).find(
    (one) => one.name === name && one.hash === hash && one.base === live,
  );
  if (waiting) return words.waiting(name, shortId(waiting));
  const checks = await checkArrival(desk, library, arrival);
  const staged = { ...arrival, author: 'hub', trigger, checks, client: desk.client.id, by: desk.by.id } as const;
  const candidate = stage(library, staged, desk.places);
  const said = words.staged(name, shortId(candidate));
  return desk.places.length ? said : paragraphs([present(desk, { library, candidate }), said]);
}

function destination(desk: Desk, own: boolean): Library {
  // The CLI has a client's library only if it named the client.
  const forClient = own || !byOperator(desk) || desk.places.length === 0;
  const library = desk.libraries.find(({ parent }) => Boolean(parent) === forClient);
  if (own && !library) throw new UserError(wordsOf(desk).whichClient);
  const chosen = library ?? desk.client.library.parent;
  requireSay(desk, chosen);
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
async function fromSources(desk: Desk, name: string): Promise<{ arrival?: Arrival; failures: string[] }> {
  const failures: string[] = [];
  for (const written of settingsOf(desk).skills.sources) {
    let offer: Offer | undefined;
    try {
      const arrival = await visit(desk, written, desk.client.home, ({ offers, take }) => {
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

export const install: Subcommand = async (desk, args) => {
  const words = wordsOf(desk);
  const library = destination(desk, OWN_FLAG.test(args));
  const [rest, base] = [args.replace(OWN_FLAG, '').trim(), desk.cwd ?? desk.client.home];
  if (!rest) throw new UserError(words.usage);
  if (!looksLikeSource(rest) && !/\s/.test(rest)) {
    const { arrival, failures } = await fromSources(desk, rest);
    const failed = failures.length > 0 && `${words.sourcesFailed}\n${bullets(failures)}`;
    if (arrival) return paragraphs([await receive(desk, library, arrival, 'hub install'), failed]);
    const none = settingsOf(desk).skills.sources.length === 0;
    if (!byOperator(desk) || !fs.existsSync(localPath(rest, base)))
      throw new UserError(paragraphs([none ? words.noSources : words.notInSources(rest), failed]));
  }
  if (!byOperator(desk)) throw new UserError(words.operatorsName);
  const [written, name] = sourceAndName(rest, base);
  const found = await visit<Arrival | string>(desk, written, base, ({ offers, take }) => {
    const offer = name ? offerNamed(offers, name) : offers.length === 1 ? offers[0] : undefined;
    if (offer) return take(offer);
    if (name) throw new UserError(paragraphs([words.notHere(withoutCredentials(name)), listOffers(desk, offers)]));
    return paragraphs([words.several(offers.length), listOffers(desk, offers)]);
  });
  return typeof found === 'string' ? found : receive(desk, library, found, 'hub install');
};

type Installed = Origin & { library: Library; name: string };

/** The configured source is used where there is one, since only it can hold a credential. */
function addressOf(desk: Desk, { source }: Installed): string | undefined {
  const configured = settingsOf(desk).skills.sources.find((written) => {
    try {
      return labelOf(parseSource(written, desk.client.home, wordsOf(desk))) === labelOf(source);
    } catch {
      return false;
    }
  });
  return configured ?? (byOperator(desk) ? labelOf(source) : undefined);
}

async function updateOne(desk: Desk, { offers, take }: Shelf, skill: Installed): Promise<string> {
  const words = wordsOf(desk);
  const { library, name, source, arrived } = skill;
  // An archive's top folder often carries its version, and repositories move their skills.
  const offer = offers.find(({ path }) => path === source.path) ?? offerNamed(offers, name);
  if (!offer) throw new UserError(words.goneFromSource);
  const arrival = { ...(await take(offer)), name };
  const hash = hashOf(arrival.bundle);
  if (hash === arrived) return words.upToDate(name);
  const rejected = candidatesIn(library, ['rejected']).some((one) => one.name === name && one.hash === hash);
  return rejected ? words.rejectedBefore(name) : receive(desk, library, arrival, 'hub update');
}

function installedSkills(desk: Desk, args: string): Installed[] {
  const wanted = args.replace(OWN_FLAG, '').trim();
  const first = destination(desk, OWN_FLAG.test(args));
  const all = (first.parent ? [first] : desk.libraries).flatMap((library) =>
    allRecords(library).flatMap(({ name }) => {
      const origin = !wanted || name === wanted ? originOf(library, name) : undefined;
      return origin ? [{ ...origin, library, name }] : [];
    }),
  );
  if (!wanted || all.length) return all;
  const shared = desk.client.library.parent;
  if (originOf(shared, wanted)) requireSay(desk, shared);
  throw new UserError(wordsOf(desk).notFromHub(withoutCredentials(wanted)));
}

export const update: Subcommand = async (desk, args) => {
  const words = wordsOf(desk);
  const skills = installedSkills(desk, args).map((skill) => ({ ...skill, address: addressOf(desk, skill) }));
  const results: string[] = [];
  const failures: string[] = [];
  const fail = (names: string[], error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    failures.push(words.notUpdated(names.join(', '), error.message));
  };
  for (const address of new Set(skills.map((skill) => skill.address))) {
    const group = skills.filter((skill) => skill.address === address);
    try {
      if (!address) throw new UserError(words.notConfigured);
      await visit(desk, address, desk.client.home, async (shelf) => {
        for (const skill of group) {
          await updateOne(desk, shelf, skill).then(
            (result) => results.push(result),
            (error) => fail([skill.name], error),
          );
        }
      });
    } catch (error) {
      fail(
        group.map(({ name }) => name),
        error,
      );
    }
  }
  const report = paragraphs([...results, ...failures]) || words.nothingInstalled;
  // So that a script sees it fail.
  if (failures.length) throw new UserError(report);
  return report;
};
