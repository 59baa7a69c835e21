// The way from something that the agent wrote to a card: gates, duplicates, and whose library it belongs in.
import fs from 'node:fs';
import type { Scope } from '../base/audience.ts';
import type { Place } from '../base/events.ts';
import type { Aside, Asker } from '../budget/helper.ts';
import type { Client, Library } from '../clients/client.ts';
import { isOperator, operatorPlacesFor, teamPlaces } from '../clients/roles.ts';
import type { Search } from '../search/search.ts';
import type { Conversation } from '../store/conversations.ts';
import type { Checks } from '../store/ledger-schema.ts';
import { writeAuditLog } from './audit-log.ts';
import { type Bundle, readBundle, textOf, withText } from './bundle.ts';
import { judgeDraft, type Known, knownSkills, nearCopy, type SkillText } from './duplicates.ts';
import { writeSkill } from './format.ts';
import { faultsInDraft } from './gates.ts';
import { type Leak, leakIn, type Particulars } from './leaks.ts';
import { addEvent, liveFolder } from './ledger.ts';
import { foldIn, rewrite } from './rewrite.ts';
import { stage } from './staging.ts';

export interface Submission extends Aside {
  /** What led to it, for the audit log: a fixed phrase, never words from the conversation. */
  trigger: string;
  scope: Scope;
  origin?: Conversation;
  particulars: { client: Particulars; private: Particulars };
  afterOutsideText: boolean;
  needs?: string;
}

export type Outcome =
  | { kind: 'returned'; reasons: string[] }
  | { kind: 'covered'; by: Known }
  | { kind: 'staged'; name: string; shared: boolean };

/** A card for the shared library is of no use in the DM of someone who cannot decide it. */
export function cardPlaces(client: Client, library: Library, origin?: Conversation): Place[] {
  const inTeamChannel = origin?.audience === 'team' || (origin && isOperator(client, origin.channel));
  return library.parent || inTeamChannel ? teamPlaces(client, origin) : operatorPlacesFor(client);
}

function liveBundle(client: Client, name: string): { bundle: Bundle; library?: Library } {
  const library = [client.library, client.library.parent].find((one) => fs.existsSync(liveFolder(one, name)));
  return { bundle: library ? readBundle(liveFolder(library, name)) : [], library };
}

const wholeText = ({ name, description, body }: SkillText): string => `${name}\n${description}\n${body}`;

function barsTo(client: Client, draft: SkillText, { particulars }: Submission, isNewName: boolean): string[] {
  const [text, known] = [wholeText(draft), textOf(liveBundle(client, draft.name).bundle)];
  const fresh = text.split('\n').filter((line) => !known.includes(line));
  return [
    ...faultsInDraft(draft, isNewName),
    // The reason must not confirm that a guessed name is a client's.
    ...(client.namesAnotherClient(fresh.join('\n')) || leakIn(text, known, particulars.private)
      ? ['Others will read it, and it holds names or words that are not theirs to read. Put it in general terms.']
      : []),
  ];
}

/** Why it stays with this client, if it does. */
function reasonToKeep(client: Client, draft: SkillText, submission: Submission): Leak | 'own' | undefined {
  const { bundle, library } = liveBundle(client, draft.name);
  const leak = leakIn(wholeText(draft), library?.parent ? '' : textOf(bundle), submission.particulars.client);
  return leak ?? (library?.parent || submission.scope.clientFacing ? 'own' : undefined);
}

export async function submit(
  asker: Asker & { search: Search },
  proposed: SkillText,
  submission: Submission,
): Promise<Outcome> {
  const { client } = asker;
  const { trigger, scope, origin, conversation, run, signal } = submission;
  const aside = { conversation, run, signal };
  const known = knownSkills(asker);
  const revises = known.some(({ name, state }) => name === proposed.name && state !== 'rejected');
  const reasons = barsTo(client, proposed, submission, !revises);
  if (reasons.length) return { kind: 'returned', reasons };

  let draft = proposed;
  let own: string | undefined = reasonToKeep(client, draft, submission);
  const covered = (by: Known, why: string): Outcome => {
    const library = own || by.library.parent ? client.library : client.library.parent;
    const event = { action: 'covered', name: proposed.name, by: 'agent', trigger, others: [by.name], why } as const;
    library.store.commit(() => addEvent(library, { ...event, others: [by.name] }));
    writeAuditLog(library);
    return { kind: 'covered', by };
  };
  const copy = nearCopy(draft, known);
  if (copy) return covered(copy, `a near copy of ${copy.name} (${copy.state})`);

  const rivals = known.filter(({ name, state }) => (revises ? name === draft.name && state === 'rejected' : true));
  const verdict = await judgeDraft(asker, draft, rivals, aside);
  const nearest = verdict?.nearest;
  if (verdict?.client_specific) own ??= 'judge';
  if (verdict?.verdict === 'covered' && nearest)
    return covered(nearest, `the judge found it covered by ${nearest.name} (${nearest.state})`);

  const overlaps = verdict?.verdict === 'overlap' && nearest !== undefined && nearest.state !== 'rejected';
  const merged = overlaps ? await rewrite(asker, nearest, foldIn(draft), aside) : undefined;
  if (merged && barsTo(client, merged, submission, false).length === 0) {
    draft = merged;
    own ??= reasonToKeep(client, draft, submission) ?? (nearest?.library.parent && 'own');
  }
  signal?.throwIfAborted();

  // The judge's words can quote the client's own skills, which it was shown.
  const discreet = own !== undefined || !rivals.some(({ library }) => library.parent);
  const library = own ? client.library : client.library.parent;
  const upgrades = revises || draft !== proposed;
  const checks: Checks = {
    gates: [],
    duplicates: upgrades ? 'upgrade' : !verdict ? 'unchecked' : overlaps ? 'overlap' : 'new',
    nearest: own || !nearest?.library.parent ? nearest?.name : undefined,
    reason: discreet ? verdict?.reason : undefined,
    leaks: own ? undefined : verdict ? 'clear' : 'unchecked',
    own,
    outside: submission.afterOutsideText,
    warnings: [],
  };
  const { bundle } = liveBundle(client, draft.name);
  // What the team knows of a client is not for that client's own people to have read out to them.
  const audience = own && own !== 'own' && !scope.clientFacing ? 'team' : undefined;
  const text = writeSkill(draft, textOf(bundle), { needs: submission.needs, audience });
  const staged = {
    name: draft.name,
    bundle: withText(bundle, text),
    author: 'agent',
    trigger,
    checks,
    client: client.id,
    by: 'agent',
  } as const;
  stage(library, staged, cardPlaces(client, library, origin));
  return { kind: 'staged', name: draft.name, shared: !own };
}
