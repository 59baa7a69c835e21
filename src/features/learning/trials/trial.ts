// A trial compares a candidate with the live version on each case. The result goes on the card, and a person decides.
import fs from 'node:fs';
import path from 'node:path';
import type { AdminApp } from '../../../core/clients/app.ts';
import type { Client, Library } from '../../../core/clients/client.ts';
import { readVariables } from '../../../core/config/environment.ts';
import { providerOf, roleModels } from '../../../core/config/model-settings.ts';
import type { CommonSettings } from '../../../core/config/settings.ts';
import type { FeatureHost } from '../../../core/runtime/job.ts';
import { openRuns } from '../../../core/store/runs.ts';
import { setTimer } from '../../../core/store/timers.ts';
import { HOUR, SECOND } from '../../../core/util/clock.ts';
import { sha256 } from '../../../core/util/ids.ts';
import { clipMiddle } from '../../../core/util/text.ts';
import {
  type Bundle,
  baseOf,
  type Candidate,
  type CaseResult,
  type Evidence,
  hashOf,
  hasNoClient,
  type Loss,
  liveFolder,
  lossesIn,
  openCandidates,
  parseBundle,
  updateCandidate,
  versionOf,
} from '../../skills/index.ts';
import { refreshCard } from './cards.ts';
import { failedChecks } from './checks.ts';
import { EvalRunner, requireNotErased, Unchecked } from './eval-runner.ts';
import { workOf } from './judge.ts';
import { addRecord } from './records.ts';
import type { Attempt } from './replay.ts';
import { ownSubjects, type Subject, type Subjects, shippedSubjects, type Version } from './scratch.ts';

const ANTHROPIC = { url: 'anthropic', key: 'ANTHROPIC_API_KEY' };

const serviceOf = (settings: CommonSettings, model: string) => providerOf(settings, model) ?? ANTHROPIC;

/** An unreadable .env counts as having a key, and must not fail another client's trial. */
function hasOwnKey({ folder }: Client, name: string): boolean {
  try {
    return name in readVariables(path.join(folder, '.env'));
  } catch {
    return true;
  }
}

/**
 * Whether the client's replays use only providers that `source` uses, and none of the client's own keys. A candidate
 * may hold its client's text until it is promoted, so a replay must not show it to anyone new.
 */
function usesSameProviders(client: Client, source: CommonSettings): boolean {
  const { settings } = client;
  const known = roleModels(source).map((model) => serviceOf(source, model).url);
  return [settings.models.main, settings.models.judge].every((model) => {
    const { url, key } = serviceOf(settings, model);
    return known.includes(url) && !(key && hasOwnKey(client, key));
  });
}

const MAX_CASES = 40;
const SHOWN_CHARS = 700;

/** The candidate's own client comes first. Each client pays for its own cases, and they go only to its own provider. */
function collectCases(app: AdminApp, library: Library, candidate: Candidate, origin: Client, versions: Bundle[]) {
  const { name } = candidate;
  const sharing = [...app.settings.clients.values()].filter(
    ({ id, trials }) => !library.parent && id !== candidate.client && trials.share_cases,
  );
  const source = app.settings.clients.get(candidate.client ?? '') ?? app.settings.install;
  const mayReplay = (client: Client) =>
    !!library.parent || client.id === candidate.client || hasNoClient(candidate) || usesSameProviders(client, source);
  const others = sharing
    .flatMap(({ id }) => app.client(id) ?? [])
    .filter((client) => !fs.existsSync(liveFolder(client.library, name)) && mayReplay(client));
  const payer = library.copy ? undefined : [origin, ...others].find(mayReplay);
  const sources: Subjects[] = [
    ...(origin.id === candidate.client || library.parent ? [ownSubjects(origin, name)] : []),
    ...(payer ? [shippedSubjects(payer, ...versions)] : []),
    ...others.map((client) => ownSubjects(client, name)),
  ];
  // Regression cases first, and then one from each source in turn, so that a small budget still sees them all.
  const ranked = sources
    .flatMap(({ subjects }) =>
      subjects.map((subject, index) => ({ subject, rank: subject.case.regression ? -1 : index })),
    )
    .sort((a, b) => a.rank - b.rank);
  return {
    subjects: ranked.slice(0, MAX_CASES).map(({ subject }) => subject),
    leftOut: Math.max(ranked.length - MAX_CASES, 0),
    broken: sources.flatMap(({ broken }) => broken).length,
  };
}

function saveLoss({ client, scope, shipped }: Subject, loss: Loss): CaseResult['loss'] {
  if (shipped) return loss;
  const key = sha256(JSON.stringify([scope.audience, loss]));
  addRecord(client, { key, job: '', audience: scope.audience, value: loss, usd: 0 });
  return key;
}

/** A core module is loaded through whichever skill needs it, so loading any skill counts. */
function wasLoaded({ name, bundle }: Version, { calls }: Attempt): boolean {
  const loaded = calls.flatMap(({ tool, input }) => (tool === 'load_skill' ? (input as { name: string }).name : []));
  if (name.startsWith('core/') || bundle.length === 0) return loaded.length > 0;
  const names = [name, parseBundle(bundle, name).name].map((one) => one.toLowerCase());
  return loaded.some((one) => names.includes(one.trim().toLowerCase()));
}

const aboutOf = ({ client, scope, shipped, case: one }: Subject) => ({
  client: shipped ? undefined : client.id,
  audience: scope.audience,
  regression: !!one.regression,
});

export async function tryCase(
  evalRunner: EvalRunner,
  subject: Subject,
  live: Version,
  candidate: Version,
): Promise<CaseResult> {
  const [one, about] = [subject.case, aboutOf(subject)];
  try {
    const [before, after] = [await evalRunner.attempt(subject, live), await evalRunner.attempt(subject, candidate)];
    const { verdict, by, why } = await evalRunner.compare(subject, before, after);
    requireNotErased(subject);
    const shown = (attempt: Attempt) => clipMiddle(workOf(attempt), SHOWN_CHARS);
    const request = clipMiddle(one.request, SHOWN_CHARS / 2);
    const loss = { request, live: shown(before), candidate: shown(after), why };
    return {
      ...about,
      verdict,
      by,
      calls: [before.calls.length, after.calls.length],
      usd: [before.usd, after.usd],
      unrecorded: [...before.calls, ...after.calls].filter(({ from }) => from === 'nowhere').length,
      fails: failedChecks(one.checks, after).length > 0,
      unused: !wasLoaded(candidate, after),
      loss: verdict === 'loss' ? saveLoss(subject, loss) : undefined,
    };
  } catch (error) {
    if (error instanceof Unchecked) return { ...about, verdict: error.why };
    throw error;
  }
}

/** The judge model, if it also wrote the candidate or the answers, and so grades its own work. */
function sameModel({ author, checks }: Candidate, origin: Client, subjects: Subject[]): string | undefined {
  const writer = author === 'agent' ? (checks.writer ?? origin.settings.models.helper) : undefined;
  const judged = subjects.map(({ client }) => client.settings.models);
  return judged.find(({ judge, main }) => judge === writer || judge === main)?.judge;
}

/** The run that proposed the candidate is saved as a case only when it ends, so the trial waits for it. */
const stillProposing = (origin: Client, { name, at }: Candidate): boolean =>
  origin.clock.now() < at + HOUR && openRuns(origin).some(({ used }) => used.includes(`candidate:${name}`));

export async function runTrial(host: FeatureHost, library: Library, id: string, signal: AbortSignal): Promise<void> {
  const { app, contextFor, log } = host;
  const current = () => openCandidates(library).find((one) => one.id === id);
  const candidate = current();
  if (!candidate?.evidence) return;
  const origin = app.client(library.store.id || candidate.client || undefined) ?? app.anyClient();
  const { store } = library;
  if (origin && stillProposing(origin, candidate)) {
    store.commit(() => setTimer(store, 'trial', id, store.clock.now() + 5 * SECOND));
    return;
  }
  const { name, hash, evidence: asked } = candidate;
  const { live, job } = asked;
  const evidence: Evidence = { live, candidate: hash, job, state: 'waiting', results: [], broken: 0, leftOut: 0 };
  const wanted = () => current()?.evidence?.job === job;
  const save = () =>
    store.commit(() => {
      if (!wanted() || library.copy) return;
      const { results = [], awaited } = current()?.evidence ?? {};
      const all = { ...evidence, awaited, results: [...evidence.results, ...results.filter(({ shard }) => shard)] };
      updateCandidate(library, candidate, { evidence: all, ...(lossesIn(all) === 0 && { warned: false }) });
      refreshCard(app, library, current() ?? candidate);
    });

  try {
    if (!origin) throw new Error('There is no client whose model could replay a case');
    const [before, after] = [baseOf(library, candidate).bundle, versionOf(library, hash)];
    const { subjects, ...omitted } = collectCases(app, library, candidate, origin, [before, after]);
    Object.assign(evidence, omitted);
    evidence.live = before.length ? hashOf(before) : null;
    evidence.sameModel = sameModel(candidate, origin, subjects);
    const evalRunner = new EvalRunner({ job, budgetUsd: origin.settings.trials.budget_usd, contextFor, signal });
    for (const subject of subjects) {
      if (!wanted()) return;
      const result = await tryCase(evalRunner, subject, { name, bundle: before }, { name, bundle: after }).catch(
        (error: unknown): CaseResult => {
          signal.throwIfAborted();
          log.error({ err: error, client: subject.client.id, file: subject.file }, 'a case could not be replayed');
          return { ...aboutOf(subject), verdict: 'fault' };
        },
      );
      evidence.results.push(result);
      // Save a loss at once, so that a press on Promote already gets the warning.
      if (result.verdict === 'loss') save();
    }
  } catch (error) {
    signal.throwIfAborted();
    // An automatic retry would leave the card saying "running" for as long as the error lasts.
    log.error({ err: error, candidate: id }, 'a trial failed');
    evidence.cutShort = true;
  }
  evidence.state = 'done';
  library.copy?.forward({ kind: 'results', candidate: id, job, results: evidence.results });
  save();
}
