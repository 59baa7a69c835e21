// `/forget` and retention for case files and trial records, which can outlive their conversation.

import fs from 'node:fs';
import path from 'node:path';
import { eq, lt } from 'drizzle-orm';
import { isPair, isScalar, parseDocument, visit } from 'yaml';
import type { Audience } from '../../../core/chat/audience.ts';
import type { Client } from '../../../core/clients/client.ts';
import { type ErasureContext, type ForgetPart, recordQuote } from '../../../core/data/forget.ts';
import type { Matcher } from '../../../core/data/matcher.ts';
import { isOldFile } from '../../../core/data/retain.ts';
import { setTimer } from '../../../core/store/timers.ts';
import { writeAtomically } from '../../../core/util/files.ts';
import { yamlLimitExceeded } from '../../../core/util/yaml.ts';
import { trialRecords } from '../trials/tables.ts';
import { allCaseFiles, isUntouched, readCases, SCRATCH_FOLDER, textAt } from './files.ts';

/** Removes the matching lines from a hand-written case's values and comments. Undefined if nothing matches. */
function scrubbedYaml(text: string, matcher: Matcher): string | undefined {
  if (yamlLimitExceeded(text)) return matcher.matches(text) ? matcher.scrub(text) : undefined;
  const document = parseDocument(text);
  let changed = false;
  const scrub = (written: string): string => {
    changed ||= matcher.matches(written);
    return matcher.scrub(written);
  };
  const scrubComments = (node: { comment?: string | null; commentBefore?: string | null }) => {
    node.comment &&= scrub(node.comment);
    node.commentBefore &&= scrub(node.commentBefore);
  };
  scrubComments(document);
  visit(document, {
    Node(place, node, above) {
      scrubComments(node);
      const parent = above.at(-1);
      if (!isScalar(node) || place === 'key' || (isPair(parent) && String(parent.key) === 'audience')) return;
      if (['string', 'number'].includes(typeof node.value) && matcher.matches(node.source ?? ''))
        node.value = scrub(node.source ?? '');
    },
  });
  return changed ? document.toString({ lineWidth: 0 }) : undefined;
}

/** The case files that match. `left` is what remains of a hand-written file; a recorded one is deleted whole. */
function filesHolding(client: Client, matcher: Matcher): { file: string; audience: Audience; left?: string }[] {
  const { cases, broken } = readCases(client, allCaseFiles(client));
  return [
    ...cases.flatMap((one) => {
      const { file, audience } = one;
      if (isUntouched(client, one)) return matcher.touches(one.case) ? [{ file, audience }] : [];
      const left = scrubbedYaml(textAt(client, file), matcher);
      return left === undefined ? [] : [{ file, audience, left }];
    }),
    ...broken.flatMap(({ file }) => {
      const isFile = fs.statSync(path.join(client.folder, file), { throwIfNoEntry: false })?.isFile();
      const text = isFile ? textAt(client, file) : '';
      return matcher.matches(text) ? [{ file, audience: 'team' as const, left: matcher.scrub(text) }] : [];
    }),
  ];
}

const recordsOf = ({ db }: Client) => db.select().from(trialRecords).all();

/** Call it inside a transaction. */
function scrubCases({ client, matcher, reaches }: ErasureContext): void {
  const holders = filesHolding(client, matcher).filter(({ audience }) => reaches(audience));
  for (const { file, left } of holders) {
    if (left === undefined) fs.rmSync(path.join(client.folder, file));
    else writeAtomically(path.join(client.folder, file), left);
  }
  // A crash can leave a replay's files behind. A replay still in progress is discarded after an erasure anyway.
  fs.rmSync(path.join(client.folder, SCRATCH_FOLDER), { recursive: true, force: true });
  // A stored answer may paraphrase an erased case, so erasing any case deletes the answers too.
  const stale = recordsOf(client).filter(
    ({ audience, value }) => reaches(audience) && (holders.length || matcher.touches(value)),
  );
  for (const { key } of stale) client.db.delete(trialRecords).where(eq(trialRecords.key, key)).run();
  if (stale.length) setTimer(client, 'cards', '', client.clock.now());
}

export const forget: ForgetPart = {
  find(query, found) {
    const { client, matcher, audiences } = query;
    for (const { file, audience } of filesHolding(client, matcher))
      if (audiences.includes(audience)) found.quotes.set(file, audience);
    for (const { key, audience, value } of recordsOf(client)) recordQuote(query, found, key, value, audience);
  },
  recordings(erasing) {
    if (erasing.withFiles) erasing.client.commit(() => scrubCases(erasing));
  },
};

/** Deletes old recorded cases and trial records. Cases that a person wrote or edited are kept. */
export async function dropCases(client: Client, before: number): Promise<void> {
  for (const name of allCaseFiles(client)) {
    const file = path.join(client.folder, name);
    if (!(await isOldFile(file, before))) continue;
    const [one] = readCases(client, [name]).cases;
    if (one && isUntouched(client, one)) fs.rmSync(file, { force: true });
  }
  client.commit(() => {
    const { changes } = client.db.delete(trialRecords).where(lt(trialRecords.at, before)).run();
    if (changes) setTimer(client, 'cards', '', client.clock.now());
  });
}
