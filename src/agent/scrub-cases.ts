import fs from 'node:fs';
import path from 'node:path';
import { eq } from 'drizzle-orm';
import type { Audience } from '../base/audience.ts';
import type { Client } from '../clients/client.ts';
import type { Matcher } from '../memory/matcher.ts';
import { allCaseFiles, type CaseFile, isUntouched, readCases, textAt } from '../skills/cases/files.ts';
import { writeCase } from '../skills/cases/format.ts';
import { writeAtomically } from '../store/files.ts';
import { setTimer } from '../store/timers.ts';
import { trialRecords } from '../store/trial-schema.ts';

/** A case can outlive the conversation that it came from. */
export const casesHolding = (client: Client, matcher: Matcher): CaseFile[] =>
  readCases(client, allCaseFiles(client)).cases.filter((one) => matcher.touches(one.case));

/** A recorded case goes whole, and one that a person wrote loses those lines. Call it inside a transaction. */
export function scrubCases(client: Client, matcher: Matcher, reaches: (audience: Audience) => boolean): void {
  const { cases, broken } = readCases(client, allCaseFiles(client));
  const holders = cases.filter((one) => reaches(one.audience) && matcher.touches(one.case));
  for (const one of holders) {
    const file = path.join(client.folder, one.file);
    if (isUntouched(client, one)) fs.rmSync(file);
    else writeAtomically(file, writeCase(matcher.scrub(one.case)));
  }
  for (const { file } of reaches('team') ? broken : []) {
    const text = textAt(client, file);
    if (matcher.matches(text)) writeAtomically(path.join(client.folder, file), matcher.scrub(text));
  }
  // An answer to an erased case may say the same in other words.
  const records = client.db.select().from(trialRecords).all();
  const stale = records.filter(
    ({ audience, value }) => reaches(audience) && (holders.length || matcher.touches(value)),
  );
  for (const { key } of stale) client.db.delete(trialRecords).where(eq(trialRecords.key, key)).run();
  if (stale.length) setTimer(client, 'cards', '', client.clock.now());
}
