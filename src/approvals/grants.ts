import { and, eq } from 'drizzle-orm';
import type { Sender } from '../base/events.ts';
import type { Client } from '../clients/client.ts';
import { addAudit } from '../store/audit.ts';
import { grants } from '../store/client-schema.ts';

export type Grant = typeof grants.$inferSelect;

export const allGrants = (client: Client): Grant[] => client.db.select().from(grants).all();

export const findGrant = (client: Client, run: string, tool: string): Grant | undefined =>
  client.db
    .select()
    .from(grants)
    .where(and(eq(grants.run, run), eq(grants.tool, tool)))
    .get();

export function addGrant(client: Client, grant: Grant): void {
  client.db.insert(grants).values(grant).run();
  addAudit(client, { action: 'grant.given', actor: grant.by.id, subject: grant.id });
}

export function revokeGrant(client: Client, grant: Grant, by: Sender): void {
  client.db.delete(grants).where(eq(grants.id, grant.id)).run();
  addAudit(client, { action: 'grant.revoked', actor: by.id, subject: grant.id });
}

export function endGrants(client: Client, run: string): void {
  client.db.delete(grants).where(eq(grants.run, run)).run();
}
