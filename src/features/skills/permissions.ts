import type { Client, Library } from '../../core/clients/client.ts';
import { isOperator, mayDecide } from '../../core/clients/roles.ts';
import type { Address } from '../../core/util/ids.ts';
import { skillMessages } from './messages.ts';

/** Approvers change their client's library, and operators the shared one. A string is the refusal. */
export function mayChange(
  client: Client,
  person: Address,
  library: Library,
  language = client.settings.language,
): true | string {
  const words = skillMessages[language];
  return library.parent
    ? mayDecide(client, person) || words.deciders
    : isOperator(client, person) || words.operatorsOnly;
}
