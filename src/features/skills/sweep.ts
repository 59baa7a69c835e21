// People also work in staging/ by hand. This keeps the candidates and their cards in step with what they do.
import fs from 'node:fs';
import path from 'node:path';
import type { ChatTarget } from '../../core/chat/events.ts';
import type { Library } from '../../core/clients/client.ts';
import { codeOf, messageOf, UserError } from '../../core/util/errors.ts';
import { listFolder } from '../../core/util/files.ts';
import { writeAuditLog } from './audit-log.ts';
import { parseBundle, readBundle, SKILL_FILE } from './bundle.ts';
import { recordOf } from './ledger.ts';
import { defer } from './lifecycle.ts';
import { skillMessages } from './messages.ts';
import { enrol, gatesOf, isOutdated, openCandidates, SAFE_NAME, setAside, stagedFolder } from './staging.ts';

function adopt(library: Library, folder: string, places: ChatTarget[]): void {
  const bundle = readBundle(path.join(library.folder, 'staging', folder));
  if (!bundle.some((file) => file.path === SKILL_FILE)) throw new UserError(`The folder has no ${SKILL_FILE}.`);
  const undated = folder.replace(/-staged-\d{4}-\d\d-\d\d(-\d+)?$/, '');
  const written = parseBundle(bundle, undated).name;
  const name =
    undated === `core-${written}` ? `core/${written}` : [written, undated].find((one) => SAFE_NAME.test(one));
  if (!name || !SAFE_NAME.test(name)) throw new UserError('Name it with lowercase letters, digits and hyphens.');
  const duplicates = recordOf(library, name)?.hash ? 'upgrade' : 'unchecked';
  const checks = { gates: gatesOf(name, bundle), duplicates, warnings: parseBundle(bundle, name).warnings } as const;
  const staged = { name, bundle, checks, author: 'person', trigger: 'found in staging', by: 'files' } as const;
  library.store.commit(() => enrol(library, staged, folder, places));
  writeAuditLog(library);
}

/** Makes a candidate of each folder that is none yet. Returns those that hold no skill, and why. */
export function adoptStrays(library: Library, places: ChatTarget[]): { path: string; reason: string }[] {
  if (library.copy) return [];
  const known = new Set(openCandidates(library).map(({ folder }) => folder));
  return listFolder(path.join(library.folder, 'staging'))
    .filter((entry) => !entry.isFile() && !known.has(entry.name) && !/^(\.|__MACOSX$)/.test(entry.name))
    .flatMap(({ name }) => {
      try {
        adopt(library, name, places);
        return [];
      } catch (error) {
        const reason = codeOf(error) ? `It cannot be read (${codeOf(error)}).` : messageOf(error);
        return [{ path: `staging/${name}`, reason }];
      }
    });
}

/** Closes the cards that can no longer be promoted as they stand. */
export function closeStaleCards(library: Library): void {
  if (library.copy) return;
  const { leftStaging } = skillMessages[library.settings.language];
  for (const candidate of openCandidates(library)) {
    if (!fs.existsSync(stagedFolder(library, candidate))) {
      setAside(library, candidate, 'withdrawn', 'files', 'its folder left staging', leftStaging);
      writeAuditLog(library);
    } else if (candidate.state === 'staged' && isOutdated(library, candidate)) defer(library, candidate, 'outdated');
  }
}
