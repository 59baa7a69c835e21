import fs from 'node:fs';
import path from 'node:path';
import { lt } from 'drizzle-orm';
import type { Client } from '../../core/clients/client.ts';
import { isOldFile } from '../../core/data/retain.ts';
import { setTimer } from '../../core/store/timers.ts';
import { allCaseFiles, isUntouched, readCases } from './cases/files.ts';
import { trialRecords } from './trials/tables.ts';

/** A case that a person wrote or edited is theirs. */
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
