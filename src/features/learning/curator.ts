// Finds skills that conflict or overlap. It edits no skill: a merge is staged as an ordinary candidate.

import { z } from 'zod';
import { generateObject } from '../../core/budget/generate-object.ts';
import type { ChatTarget } from '../../core/chat/events.ts';
import type { Library } from '../../core/clients/client.ts';
import { subjectWords } from '../../core/search/terms.ts';
import { enqueueMessage } from '../../core/store/outbox.ts';
import { firstTime, getState, setState } from '../../core/store/state.ts';
import type { ClientContext } from '../../core/tools/tool.ts';
import { sha256 } from '../../core/util/ids.ts';
import { clip, escapeMarkdown } from '../../core/util/text.ts';
import {
  activeSkills,
  type Checks,
  cardPlaces,
  loadRewrite,
  openCandidates,
  quoteSkill,
  readBundle,
  reconcile,
  recordFinder,
  type Skill,
  type SkillRecord,
  shortHash,
  stage,
  textOf,
  withText,
  writeSkill,
} from '../skills/index.ts';
import { learningMessages } from './messages.ts';

const MAX_PAIRS = 5;
/** The fraction of subject words that two skills must share before the judge is asked to compare them. */
const MIN_SHARED_WORDS = 0.3;

const TASK = `Compare two skills of one library. "overlap": they have the same job, and one merged skill would serve better. "conflict": the same request could load either, and they give opposite instructions. Otherwise "distinct"; sharing a subject is no overlap. Give the reason in one sentence.`;
const ANSWER = z.object({ verdict: z.enum(['distinct', 'overlap', 'conflict']), reason: z.string() });

type Entry = Skill & { record: SkillRecord; words: Set<string> };
type Pair = [Entry, Entry];

/** A pair of versions is judged once, and its verdict is kept under this key. */
function keyOf(pair: Pair): string {
  const hashes = pair.map(({ record }) => shortHash(record.hash ?? ''));
  return `pair:${hashes.sort().join('')}`;
}

/** Most similar first. A client's own skills are also compared with the shared ones, which load beside them. */
function similarPairs({ client }: ClientContext, library: Library): Pair[] {
  const findRecord = recordFinder(client);
  const entries = activeSkills(client).flatMap((skill): Entry[] => {
    const record = library.parent || !skill.own ? findRecord(skill) : undefined;
    return record?.hash ? [{ ...skill, record, words: subjectWords(`${skill.name} ${skill.description}`) }] : [];
  });
  const pairs: { pair: Pair; share: number }[] = [];
  for (const [index, a] of entries.entries()) {
    for (const b of entries.slice(index + 1)) {
      if ((library.parent && !a.own && !b.own) || (a.record.author === 'bundled' && b.record.author === 'bundled'))
        continue;
      const share = (2 * [...a.words].filter((word) => b.words.has(word)).length) / (a.words.size + b.words.size);
      if (share >= MIN_SHARED_WORDS) pairs.push({ pair: [a, b], share });
    }
  }
  return pairs.sort((a, b) => b.share - a.share).map(({ pair }) => pair);
}

/** Stages a merge of the pair. The skill that is pinned, else written by a person, else more used, keeps its name. */
async function proposeMerge(
  context: ClientContext,
  library: Library,
  pair: Pair,
  reason: string,
  places: ChatTarget[],
  signal?: AbortSignal,
): Promise<boolean> {
  const { mergeNeeds, mergeInstruction, rewrite } = await loadRewrite();
  const weight = ({ record }: Entry) => (record.pinned ? 2e9 : 0) + (record.author === 'agent' ? 0 : 1e9) + record.uses;
  const [kept, folded] = pair.toSorted((a, b) => weight(b) - weight(a)) as Pair;
  const busy = openCandidates(library).some(({ name, merges }) =>
    pair.some(({ record }) => record.name === name || merges?.[record.name]),
  );
  const merged =
    busy || folded.record.pinned || kept.own !== folded.own
      ? undefined
      : await rewrite(context, kept, mergeInstruction(folded), { signal });
  if (!merged) return false;
  const keptFiles = readBundle(kept.folder);
  const foldedFiles = readBundle(folded.folder);
  const files = [...keptFiles, ...foldedFiles.filter((file) => !keptFiles.some((one) => one.path === file.path))];
  const audience = kept.metadata.audience ?? folded.metadata.audience;
  const needs = mergeNeeds(kept.metadata.needs, folded.metadata.needs);
  const bundle = withText(files, writeSkill(merged, textOf(keptFiles), { audience, needs }));
  const checks = { gates: [], duplicates: 'overlap', nearest: folded.name, reason, warnings: [] } satisfies Checks;
  const merges = { [folded.record.name]: folded.record.hash ?? '' };
  const staged = { name: kept.record.name, bundle, merges, checks, client: context.client.id };
  stage(library, { ...staged, author: 'agent', trigger: 'the curator found an overlap', by: 'curator' }, places);
  return true;
}

interface Finding {
  line: string;
  state: 'new' | 'known' | 'failed' | 'waiting';
}

/** Returns all current findings, including those reported before. */
export async function findOverlaps(
  context: ClientContext,
  library: Library,
  places: ChatTarget[],
  signal?: AbortSignal,
): Promise<Finding[]> {
  if (library.copy) return [];
  const { store, settings } = library;
  const messages = learningMessages[settings.language].curated;
  const findings: Finding[] = [];
  let callsLeft = MAX_PAIRS;
  for (const holder of [library, library.parent]) if (holder) reconcile(holder);
  for (const pair of similarPairs(context, library)) {
    const [a, b] = pair.map(({ name }) => `**${escapeMarkdown(name)}**`) as [string, string];
    const kept = ANSWER.safeParse(JSON.parse(getState(store, keyOf(pair)) ?? 'null')).data;
    if (!kept && callsLeft-- <= 0) {
      if (callsLeft >= -MAX_PAIRS) findings.push({ line: messages.unchecked(a, b), state: 'waiting' });
      continue;
    }
    const input = pair.map((skill) => `# Skill\n${quoteSkill(skill, 6000)}`).join('\n\n');
    const answer =
      kept ??
      (await generateObject(context, { role: 'judge', purpose: 'curator', task: TASK, input, answer: ANSWER, signal }));
    const merging =
      !kept &&
      answer?.verdict === 'overlap' &&
      (await proposeMerge(context, library, pair, answer.reason, places, signal));
    if (signal?.aborted && !merging) break;
    if (!answer) {
      findings.push({ line: messages.unchecked(a, b), state: 'failed' });
      callsLeft = 0;
      continue;
    }
    if (!kept) setState(store, keyOf(pair), JSON.stringify(answer));
    if (answer.verdict === 'distinct') continue;
    const line = messages[answer.verdict](a, b, escapeMarkdown(clip(answer.reason, 300)));
    findings.push({ line: merging ? `${line} ${messages.merge}` : line, state: kept ? 'known' : 'new' });
  }
  return findings;
}

/** Runs the night after a client has used skills, and posts only new findings. */
export async function curateNightly(context: ClientContext, signal: AbortSignal): Promise<void> {
  const { client } = context;
  for (const library of [client.library, client.library.parent]) {
    const { store, settings } = library;
    const places = cardPlaces(client, library);
    const findings = await findOverlaps(context, library, places, signal);
    store.commit(() => {
      const lines = findings
        .filter(
          ({ line, state }) => state === 'new' || (state === 'failed' && firstTime(store, `curated:${sha256(line)}`)),
        )
        .map(({ line }) => `- ${line}`);
      const text = [learningMessages[settings.language].curated.heading, ...lines].join('\n');
      if (lines.length) for (const place of places) enqueueMessage(store, place, text);
    });
  }
}
