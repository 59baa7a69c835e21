// A button's action is `verb:owner:subject`. It grants nothing: every press is checked against the presser's role.
import { sha256 } from '../util/ids.ts';

/** Identifies a button's client, at a fixed length and without revealing its name. */
export const ownerToken = (stableId: string): string => (stableId ? sha256(stableId).slice(0, 12) : '');

export const action = (verb: string, owner: { stableId: string }, subject: string): string =>
  `${verb}:${ownerToken(owner.stableId)}:${subject}`;

export function parseAction(text: string): { verb: string; owner: string; subject: string } {
  const [verb = '', owner = '', ...subject] = text.split(':');
  return { verb, owner, subject: subject.join(':') };
}
