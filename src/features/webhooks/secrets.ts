// A webhook's address and secret. The secret lives only in its client's .env.

import { randomBytes } from 'node:crypto';
import { like } from 'drizzle-orm';
import { ownerToken } from '../../core/chat/button-action.ts';
import type { Client } from '../../core/clients/client.ts';
import { saveVariable } from '../../core/config/environment.ts';
import { seen } from '../../core/store/common-schema.ts';
import { fenced } from '../../core/util/text.ts';
import type { Sources } from '../schedules/index.ts';
import { webhookMessages } from './messages.ts';

export const SECRET_PREFIX = 'whsec_';

const variableOf = (id: string): string => `WEBHOOK_SECRET_${id.toUpperCase()}`;

export const newSecret = (): string => SECRET_PREFIX + randomBytes(33).toString('base64');

export const secretOf = (client: Client, id: string): string | undefined => client.variable(variableOf(id));

export function makeSecret(client: Client, id: string): string {
  const secret = newSecret();
  saveVariable(client.folder, variableOf(id), secret);
  return secret;
}

/** The key that marks a delivery as received. It is kept until the webhook is deleted: GitHub signs no timestamp. */
export const deliveryKey = (id: string, dedupeKey: string): string => `hook:${id}:${dedupeKey}`;

/** Also deletes the webhook's record of received deliveries. */
export function deleteSecret(client: Client, id: string): void {
  client.db
    .delete(seen)
    .where(like(seen.key, deliveryKey(id, '%')))
    .run();
  try {
    saveVariable(client.folder, variableOf(id), '');
  } catch {
    // The secret is useless without its webhook, so a read-only .env must not block the deletion.
  }
}

/** Only for the CLI. Creates a new secret if the old one was removed from .env. */
export function revealSecret(client: Client, source: Sources['webhook'], id: string): string {
  const { language, public_url } = client.settings;
  const messages = webhookMessages[language];
  const port = client.variable('STEWARD_PORT');
  const url = `${public_url ?? `http://localhost:${port ?? 'PORT'}`}/hooks/${ownerToken(client.stableId)}/${id}`;
  const credentials = fenced(`URL     ${url}\nSecret  ${secretOf(client, id) ?? makeSecret(client, id)}`);
  const warnings = [!public_url && messages.noPublicUrl, !port && messages.noPort].filter(Boolean);
  return [credentials, messages.setUp[source.sender], ...warnings].join('\n\n');
}
