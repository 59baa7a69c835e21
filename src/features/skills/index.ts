export {
  type Bundle,
  hashOf,
  isCaseFile,
  parseBundle,
  readBundle,
  SKILL_FILE,
  shortHash,
  textOf,
  withText,
} from './bundle.ts';
export { baseOf, bundleDiff, type Candidate, cardOf, evidenceFor, type Reader } from './card.ts';
export { preloadSkill, sandboxPath } from './chain.ts';
export {
  bullets,
  findCandidate,
  locate,
  messagesOf,
  requireSay,
  type SkillsContext,
  type Subcommand,
  visibleSkills,
} from './commands/context.ts';
export { exportedCandidate } from './commands/export.ts';
export { withSkills } from './commands/register.ts';
export { runSkills, tended } from './commands/run.ts';
export { quoteSkill, type SkillText } from './duplicates.ts';
export {
  type CaseResult,
  checkedResults,
  type Evidence,
  type Loss,
  lossesIn,
  type NotChecked,
  resultsWith,
  scoreOf,
} from './evidence.ts';
export { writeSkill } from './format.ts';
export { permissionsOf, sectionsOf } from './gates.ts';
export { hubMessages } from './hub/messages.ts';
export { scan } from './hub/scan.ts';
export { chineseNames } from './leaks.ts';
export { allRecords, CHANGES, eventsOf, liveFolder, recordOf, type SkillRecord, versionOf } from './ledger.ts';
export { activeSkills, brokenSkills, named, type Skill, skillsFor } from './library.ts';
export { archive, liveVersions, rollback } from './lifecycle.ts';
export { skillIndex } from './listing.ts';
export { ageSkills } from './maintenance.ts';
export { skillMessages } from './messages.ts';
export { gitHash, gitMode } from './patch.ts';
export { mayChange } from './permissions.ts';
export { reconcile } from './reconcile.ts';
export { applyLedger, blobsOf, type LedgerCopy, ledgerCopy, ledgerStamp, takeLibraryChange } from './replica.ts';
export { skillsContextOf } from './requests.ts';
export { allNeeds, foldIn, HOW_TO_WRITE, rewrite } from './rewrite.ts';
export { sensitiveTermsOf } from './sensitive-terms.ts';
export { candidatesIn, gatesOf, openCandidates, stage, updateCandidate, verdictsInBrief } from './staging.ts';
export { barsTo, cardPlaces, leakOf, type Outcome, type Submission, submit } from './submit.ts';
export { type Checks, type Failure, type Lineage, skillCandidates, type Tally } from './tables.ts';
export { fromNoClient, mayUse } from './visibility.ts';
