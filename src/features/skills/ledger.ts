// The ledger says which version of each skill is approved, and keeps every version whole.
import path from 'node:path';
import { desc, eq, like } from 'drizzle-orm';
import type { Client, Library } from '../../core/clients/client.ts';
import { localDate } from '../../core/util/clock.ts';
import { sha256 } from '../../core/util/ids.ts';
import { type Bundle, hashOf } from './bundle.ts';
import type { Skill } from './library.ts';
import { type SkillAction, skillBlobs, skillEvents, skillRecords, skillVersions } from './tables.ts';

export type SkillRecord = typeof skillRecords.$inferSelect;
export type SkillEvent = typeof skillEvents.$inferSelect;
export type NewEvent = Omit<typeof skillEvents.$inferInsert, 'id' | 'at'>;

export const LIVE_CHANGES: SkillAction[] = ['promoted', 'manual', 'rolled-back', 'archived', 'restored'];

export const liveFolder = ({ folder }: { folder: string }, name: string): string =>
  path.join(folder, name.startsWith('core/') ? '' : 'systems', name);

/** Such as `tide-table-staged-2026-03-01`. */
export const datedName = ({ store, settings }: Library, name: string, what: string): string =>
  `${name.replace('/', '-')}-${what}-${localDate(store.clock.now(), settings.timezone)}`;

export function saveVersion({ store }: Library, bundle: Bundle): string {
  const hash = hashOf(bundle);
  const files = bundle.map(({ path, bytes, executable }) => {
    const blob = sha256(bytes);
    store.db.insert(skillBlobs).values({ hash: blob, bytes }).onConflictDoNothing().run();
    return { path, blob, executable };
  });
  store.db.insert(skillVersions).values({ hash, files }).onConflictDoNothing().run();
  return hash;
}

/** `hash` may be a prefix. Empty if there is no such version. */
export function versionOf({ store: { db } }: Library, hash: string | null): Bundle {
  const which = hash?.length === 64 ? eq(skillVersions.hash, hash) : like(skillVersions.hash, `${hash}%`);
  const files = hash ? (db.select().from(skillVersions).where(which).get()?.files ?? []) : [];
  return files.map(({ blob, ...file }) => {
    const bytes = db.select().from(skillBlobs).where(eq(skillBlobs.hash, blob)).get()?.bytes;
    if (!bytes) throw new Error(`The ledger has lost ${file.path} of version ${hash}`);
    return { ...file, bytes };
  });
}

export const allRecords = ({ store }: Library): SkillRecord[] =>
  store.db.select().from(skillRecords).orderBy(skillRecords.name).all();

export const recordOf = ({ store }: Library, name: string): SkillRecord | undefined =>
  store.db.select().from(skillRecords).where(eq(skillRecords.name, name)).get();

/** Returns a function that finds a live skill's record. It reads each of the client's two ledgers once. */
export function recordFinder({ library }: Client): (skill: Skill) => SkillRecord | undefined {
  const byName = (one: Library) => new Map(allRecords(one).map((record) => [record.name, record]));
  const [own, shared] = [byName(library), byName(library.parent)];
  return (skill) => (skill.own ? own : shared).get(skill.folderName);
}

export function updateRecord({ store }: Library, name: string, change: Partial<SkillRecord>): void {
  store.db.update(skillRecords).set(change).where(eq(skillRecords.name, name)).run();
}

export function countUse(library: Library, name: string): void {
  library.copy?.forward({ kind: 'used', skill: name });
  const uses = (recordOf(library, name)?.uses ?? 0) + 1;
  if (!library.copy) updateRecord(library, name, { uses, touchedAt: library.store.clock.now(), stale: false });
}

/** Adds an event. One that changes what is live also sets the skill's record. */
export function addEvent({ store }: Library, event: NewEvent): void {
  const at = store.clock.now();
  store.db
    .insert(skillEvents)
    .values({ ...event, at })
    .run();
  if (!LIVE_CHANGES.includes(event.action)) return;
  const { name, hash = null, author = 'person', source = null } = event;
  const set = { hash, stamp: '', stale: false, touchedAt: at, ...(hash ? { author: author ?? 'person', source } : {}) };
  store.db
    .insert(skillRecords)
    .values({ name, author: 'person', ...set })
    .onConflictDoUpdate({ target: skillRecords.name, set })
    .run();
}

/** The latest first. */
export const eventsOf = ({ store }: Library, name?: string): SkillEvent[] =>
  store.db
    .select()
    .from(skillEvents)
    .where(name ? eq(skillEvents.name, name) : undefined)
    .orderBy(desc(skillEvents.id))
    .all();

/** For each skill that was live at that time, the event that made it so. */
export function liveAt(library: Library, time: number): SkillEvent[] {
  const events = eventsOf(library).filter(({ action, at }) => LIVE_CHANGES.includes(action) && at <= time);
  return [...new Map(events.reverse().map((event) => [event.name, event])).values()]
    .filter(({ hash }) => hash)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The events that made a version of this skill live, the latest first. */
export const liveVersions = (library: Library, name: string): SkillEvent[] =>
  eventsOf(library, name).filter(({ action, hash }) => LIVE_CHANGES.includes(action) && hash);
