// Looks for skills that conflict or overlap. It changes none: a merge is a candidate like any other.
import path from 'node:path';
import { z } from 'zod';
import type { Place } from '../base/events.ts';
import { sha256 } from '../base/ids.ts';
import { clip, literal } from '../base/text.ts';
import { skillWording } from '../base/wording/skills.ts';
import { askAside } from '../budget/helper.ts';
import type { Library } from '../clients/client.ts';
import { subjectWords } from '../search/terms.ts';
import { type Bundle, readBundle, shortHash, textOf, withText } from '../skills/bundle.ts';
import { quoteSkill } from '../skills/duplicates.ts';
import { writeSkill } from '../skills/format.ts';
import { allRecords, liveFolder, type SkillRecord } from '../skills/ledger.ts';
import { activeSkills, type Skill } from '../skills/library.ts';
import { reconcile } from '../skills/reconcile.ts';
import { foldIn, rewrite } from '../skills/rewrite.ts';
import { openCandidates, stage } from '../skills/staging.ts';
import { cardPlaces } from '../skills/submit.ts';
import type { Checks } from '../store/ledger-schema.ts';
import { say } from '../store/outbox.ts';
import { firstTime, getState, setState } from '../store/state.ts';
import type { Kit } from '../tools/tool.ts';

const JUDGED = 'pairs-judged';
const MOST_PAIRS = 5;
/** The share of their telling words that two skills must have in common to be worth the judge's time. */
const LEAST_SHARE = 0.3;

const TASK = `Compare two skills of one library. "overlap": they have the same job, and one merged skill would serve better. "conflict": the same request could load either, and they give opposite instructions. Otherwise "distinct"; sharing a subject is no overlap. Give the reason in one sentence.`;
const ANSWER = z.object({ verdict: z.enum(['distinct', 'overlap', 'conflict']), reason: z.string() });

type Entry = Skill & { record: SkillRecord; words: Set<string> };
type Pair = [Entry, Entry];

const keyOf = (pair: Pair): string =>
  pair
    .map(({ record }) => shortHash(record.hash ?? ''))
    .sort()
    .join('');

function likeliestPairs({ client }: Kit, library: Library, judged: string): Pair[] {
  const records = new Map(allRecords(library).map((record) => [record.name, record]));
  const entries = activeSkills(client).flatMap((skill): Entry[] => {
    const record = skill.own === Boolean(library.parent) ? records.get(path.basename(skill.folder)) : undefined;
    return record?.hash ? [{ ...skill, record, words: subjectWords(`${skill.name} ${skill.description}`) }] : [];
  });
  const share = ([a, b]: Pair) =>
    (2 * [...a.words].filter((word) => b.words.has(word)).length) / (a.words.size + b.words.size);
  const pairs: { pair: Pair; share: number }[] = [];
  for (const [index, a] of entries.entries()) {
    for (const b of entries.slice(index + 1)) {
      const common = a.record.author === 'bundled' && b.record.author === 'bundled' ? 0 : share([a, b]);
      if (common >= LEAST_SHARE && !judged.includes(keyOf([a, b]))) pairs.push({ pair: [a, b], share: common });
    }
  }
  return pairs
    .sort((a, b) => b.share - a.share)
    .slice(0, MOST_PAIRS)
    .map(({ pair }) => pair);
}

/** The one that is pinned, a person's or more used keeps its name. */
async function proposeMerge(
  kit: Kit,
  library: Library,
  pair: Pair,
  reason: string,
  places: Place[],
  signal?: AbortSignal,
): Promise<boolean> {
  const weight = ({ record }: Entry) => (record.pinned ? 2e9 : 0) + (record.author === 'agent' ? 0 : 1e9) + record.uses;
  const [kept, folded] = pair.toSorted((a, b) => weight(b) - weight(a)) as Pair;
  const busy = openCandidates(library).some(({ name, merges }) =>
    pair.some(({ record }) => record.name === name || merges?.[record.name]),
  );
  const merged = busy || folded.record.pinned ? undefined : await rewrite(kit, kept, foldIn(folded), { signal });
  if (!merged) return false;
  const [keptFiles, foldedFiles] = [kept, folded].map(({ record }) => readBundle(liveFolder(library, record.name))) as [
    Bundle,
    Bundle,
  ];
  const files = [...keptFiles, ...foldedFiles.filter((file) => !keptFiles.some((one) => one.path === file.path))];
  const audience = kept.metadata.audience ?? folded.metadata.audience;
  const bundle = withText(files, writeSkill(merged, textOf(keptFiles), { audience }));
  const checks = { gates: [], duplicates: 'overlap', nearest: folded.name, reason, warnings: [] } satisfies Checks;
  const merges = { [folded.record.name]: folded.record.hash ?? '' };
  const staged = { name: kept.record.name, bundle, merges, checks, client: kit.client.id };
  stage(library, { ...staged, author: 'agent', trigger: 'the curator found an overlap', by: 'curator' }, places);
  return true;
}

/** Returns a line for each finding. A pair of versions is judged once. */
export async function findOverlaps(
  kit: Kit,
  library: Library,
  places: Place[],
  signal?: AbortSignal,
): Promise<string[]> {
  const { store, settings } = library;
  const words = skillWording[settings.language].curated;
  const findings: string[] = [];
  reconcile(library);
  for (const pair of likeliestPairs(kit, library, getState(store, JUDGED) ?? '')) {
    const [a, b] = pair.map(({ name }) => `**${literal(name)}**`) as [string, string];
    const input = pair.map((skill) => `# Skill\n${quoteSkill(skill, 6000)}`).join('\n\n');
    const answer = await askAside(kit, {
      role: 'judge',
      purpose: 'curator',
      task: TASK,
      input,
      answer: ANSWER,
      signal,
    });
    if (!answer) return [...findings, words.unchecked(a, b)];
    const { verdict, reason } = answer;
    setState(store, JUDGED, `${getState(store, JUDGED) ?? ''} ${keyOf(pair)}`);
    const merging = verdict === 'overlap' && (await proposeMerge(kit, library, pair, reason, places, signal));
    if (verdict !== 'distinct')
      findings.push(`${words[verdict](a, b, literal(clip(reason, 300)))}${merging ? ` ${words.merge}` : ''}`);
  }
  return findings;
}

/** The night after a client has used or changed skills. It says nothing when there is nothing to say, or nothing new. */
export async function curateByNight(kit: Kit, signal: AbortSignal): Promise<void> {
  const { client } = kit;
  for (const library of [client.library, client.library.parent]) {
    const { store, settings } = library;
    const places = cardPlaces(client, library);
    const findings = await findOverlaps(kit, library, places, signal);
    const text = [skillWording[settings.language].curated.heading, ...findings.map((line) => `- ${line}`)].join('\n');
    store.commit(() => {
      if (findings.length === 0 || signal.aborted || !firstTime(store, `curated:${sha256(text)}`)) return;
      for (const place of places) say(store, place, text);
    });
  }
}
